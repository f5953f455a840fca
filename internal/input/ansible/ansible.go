// Package ansible renders a role's templates with the variables that Ansible
// would give them. It only reads files: what takes a host's facts, a lookup or a
// task's result is unknown.
package ansible

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/jinja"
	"github.com/yarndoc/yarndoc/internal/input/memo"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// Cluster is a template as the hosts of one inventory get it.
type Cluster struct {
	// Inventory is its path in the project.
	Inventory string
	// Hosts has a rendering for each kind of host. There is at least one.
	Hosts []jinja.Rendering
	// ManagerFirst is true if the first is the ResourceManager's.
	ManagerFirst bool
	// Problems are the files of variables that could not be read.
	Problems []finding.Finding
}

var jinjaMark = lazyregexp.New(`\{[{%#]`)

// Render renders a template for each inventory. It gives none if the file has no
// marks, or is in no role or playbook's folder. If only names an inventory, the
// others are not read. Its error is a *source.Error.
func Render(f *source.File, tree filetree.Reader, only string) (clusters []Cluster, err error) {
	if !jinjaMark.MatchString(f.Text) {
		return nil, nil
	}
	p := projectOf(f.Path, tree)
	if p == nil {
		return nil, nil
	}
	p.readConfig()
	role := p.readRole()
	// Whoever uses a role that stands alone may define any name. A playbook inside it is its test.
	alone := len(role.uses) == 0 || p.role == p.roots[0] && p.has(p.role, "defaults")
	p.incomplete = p.incomplete || alone && !p.has(p.roots[0], "group_vars")
	for _, inv := range p.inventories(only) {
		hosts, managerFirst := p.kindsOfHost(inv, role)
		c := Cluster{Inventory: inv.name, ManagerFirst: managerFirst}
		for _, h := range hosts {
			vars := role.variables(p, h, p.hostVariables(inv, h))
			rendering, err := jinja.Render(f, jinja.Context{
				Variable: func(name string) jinja.Value { return p.lookUp(vars, name) },
				Template: func(name string) *source.File { return p.template(name, filepath.Dir(f.Path)) },
			})
			if err != nil {
				return nil, err
			}
			c.Hosts = append(c.Hosts, rendering)
		}
		c.Problems = p.problems
		clusters = append(clusters, c)
	}
	return clusters, nil
}

// project is the folders around a template.
type project struct {
	tree filetree.Reader
	// role holds the templates' folder. It may be one of the roots instead.
	role string
	// roots are where playbooks, inventories and group_vars lie, the nearest first.
	roots    []string
	read     map[string]variables
	listed   map[string][]string
	problems []finding.Finding
	// incomplete is true if a file that could not be read may define any name.
	incomplete bool
	// imported are the other roles that tasks run.
	imported map[string]bool
	// included are the places that tasks include variables from, and searched
	// the folders from which they may include any.
	included, searched map[string]bool
	// names and dependencies keep the answers of namesAt and dependenciesOf.
	names        memo.Map[string, variables]
	dependencies memo.Map[string, []string]
	// regroups is true if a task may add hosts to groups.
	regroups bool
	// mergesDicts is ansible.cfg's hash_behaviour, and configured are its inventories.
	mergesDicts bool
	configured  []string
}

var configLine = lazyregexp.New(`(?m)^(hash_behaviour|inventory|hostfile)[ \t]*[=:][ \t]*([^\s;]+)`)

func (p *project) readConfig() {
	for _, root := range p.roots {
		data, _ := p.tree.Read(filepath.Join(root, "ansible.cfg")) // There need not be one.
		for _, m := range configLine.FindAllStringSubmatch(source.DecodeText("", data).Text, -1) {
			if m[1] == "hash_behaviour" {
				p.mergesDicts = m[2] == "merge"
			} else if !filepath.IsAbs(m[2]) {
				p.configured = append(p.configured, filepath.Join(root, filepath.FromSlash(m[2])))
			}
		}
	}
}

// template finds one that the template in a folder includes, where Ansible looks for it.
func (p *project) template(name, beside string) *source.File {
	for _, dir := range slices.Concat([]string{p.role}, p.roots, []string{beside}) {
		for _, path := range []string{filepath.Join(dir, "templates", filepath.FromSlash(name)), filepath.Join(dir, filepath.FromSlash(name))} {
			if data, err := p.tree.Read(path); err == nil {
				return source.DecodeText(path, data)
			}
		}
	}
	return nil
}

func projectOf(template string, tree filetree.Reader) *project {
	p := &project{
		tree: tree, read: map[string]variables{}, listed: map[string][]string{},
		imported: map[string]bool{}, included: map[string]bool{}, searched: map[string]bool{},
	}
	dir := filepath.Dir(template)
	for filepath.Base(dir) != "templates" {
		if dir == filepath.Dir(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
	}
	p.role = filepath.Dir(dir)
	if !slices.ContainsFunc([]string{"tasks", "defaults", "group_vars", "ansible.cfg", "roles"}, func(name string) bool { return p.has(p.role, name) }) {
		return nil
	}
	p.roots = []string{p.role}
	for dir := p.role; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "roles" {
			p.roots[0] = filepath.Dir(dir)
			break
		}
	}
	if root := p.roots[0]; filepath.Base(root) == "playbooks" {
		p.roots = append(p.roots, filepath.Dir(root))
	} else if p.has(root, "playbooks") {
		p.roots = append(p.roots, filepath.Join(root, "playbooks"))
	}
	return p
}

// list gives the sorted names in a folder. Each host asks for the same few folders.
func (p *project) list(dir string) []string {
	names, asked := p.listed[dir]
	if !asked {
		names, _ = p.tree.List(dir)
		p.listed[dir] = names
	}
	return names
}

func (p *project) has(dir, name string) bool {
	_, found := slices.BinarySearch(p.list(dir), name)
	return found
}

func (p *project) relative(path string) string {
	rel, _ := filepath.Rel(p.roots[0], path) // Both start alike.
	return filepath.ToSlash(rel)
}

// ansibleSets matches the names to which Ansible gives a value as it runs.
var ansibleSets = lazyregexp.New(`^(ansible_|inventory_|template_|role_|play_|facter_|ohai_)|^(hostvars|vars|item|playbook_dir|omit|groups|group_names)$`)

func (p *project) lookUp(vars func(name string) (jinja.Value, bool), name string) jinja.Value {
	v, defined := vars(name)
	switch {
	case defined:
		return v
	case name == "ansible_managed":
		return jinja.Value{V: "Ansible managed"}
	case p.incomplete || ansibleSets.MatchString(name):
		return jinja.Value{}
	}
	return jinja.Value{V: jinja.Undefined{}}
}

// host is one that stands for all that have its groups.
type host struct {
	name   string
	groups []string
}

// managerGroups match the group of the ResourceManager, the surest first.
var managerGroups = []*lazyregexp.Regexp{lazyregexp.New(`(?i)resource[_-]?manager|(^|[_-])rms?($|[_-])`), lazyregexp.New(`(?i)master`)}

// maxKindsOfHost bounds the renderings for one inventory.
const maxKindsOfHost = 32

// kindsOfHost lists the hosts that get the role, but those whose variables can
// be no different from an earlier one's.
func (p *project) kindsOfHost(inv *inventory, r role) (hosts []host, managerFirst bool) {
	for _, name := range inv.hosts {
		hosts = append(hosts, host{name, inv.groupsOf(name)})
	}
	if len(hosts) == 0 {
		// The hosts come from elsewhere, and each group that has variables may have one.
		for _, dir := range append([]string{inv.dir}, p.roots...) {
			for _, name := range p.list(filepath.Join(dir, "group_vars")) {
				if group := strings.TrimSuffix(name, filepath.Ext(name)); group != "all" {
					hosts = append(hosts, host{groups: []string{group}})
				}
			}
		}
	}
	if played := slices.DeleteFunc(slices.Clone(hosts), func(h host) bool { return !r.runsOn(h) }); len(played) > 0 {
		hosts = played
	}
	for _, pattern := range managerGroups {
		if i := slices.IndexFunc(hosts, func(h host) bool { return slices.ContainsFunc(h.groups, pattern.MatchString) }); i >= 0 {
			hosts[0], hosts[i], managerFirst = hosts[i], hosts[0], true
			break
		}
	}
	hosts = memo.Distinct(hosts, func(h host) string { return strings.Join(h.groups, " ") + fingerprint(p.ownVariables(inv, h)) })
	if len(hosts) == 0 {
		return []host{{}}, false
	}
	return hosts[:min(len(hosts), maxKindsOfHost)], managerFirst
}

// fingerprint is alike for the same values, but for those that say how to connect.
func fingerprint(vars variables) string {
	values := map[string]any{}
	for name, v := range vars {
		if !strings.HasPrefix(name, "ansible_") {
			values[name] = v.V
		}
	}
	return fmt.Sprint(values)
}

// beside returns what the inventory's folder and then the playbooks' have under a name.
func (p *project) beside(inv *inventory, folder, name string) (layers []variables) {
	for _, dir := range append([]string{inv.dir}, p.roots...) {
		if name != "" && p.has(dir, folder) {
			layers = append(layers, p.variablesAt(filepath.Join(dir, folder, name)))
		}
	}
	return layers
}

func (p *project) ownVariables(inv *inventory, h host) variables {
	return p.layered(append([]variables{inv.hostVars[h.name]}, p.beside(inv, "host_vars", h.name)...)...)
}

// hostVariables merges what an inventory gives a host, in Ansible's order of precedence.
func (p *project) hostVariables(inv *inventory, h host) variables {
	layers := []variables{inv.groupVars["all"]}
	for _, group := range h.groups {
		layers = append(layers, inv.groupVars[group])
	}
	layers = append(layers, p.beside(inv, "group_vars", "all")...)
	for _, dir := range append([]string{inv.dir}, p.roots...) {
		for _, group := range h.groups {
			layers = append(layers, p.variablesAt(filepath.Join(dir, "group_vars", group)))
		}
	}
	if p.regroups {
		return p.layered(append(layers, p.ofOtherGroups(inv), p.ownVariables(inv, h))...)
	}
	return p.layered(append(layers, p.ownVariables(inv, h), inv.magic(h))...)
}

// ofOtherGroups has, as unknown, the variables of groups that only a task can fill.
func (p *project) ofOtherGroups(inv *inventory) variables {
	all := variables{}
	for _, dir := range append([]string{inv.dir}, p.roots...) {
		for _, name := range p.list(filepath.Join(dir, "group_vars")) {
			group := strings.TrimSuffix(name, filepath.Ext(name))
			if group != "all" && len(inv.hosts) > 0 && !inv.defined[group] {
				maps.Copy(all, p.namesAt(filepath.Join(dir, "group_vars", name)))
			}
		}
	}
	return all
}

// magic has the variables in which Ansible describes an inventory.
func (inv *inventory) magic(h host) variables {
	if h.name == "" {
		return nil
	}
	vars := variables{"group_names": listOf(slices.Sorted(slices.Values(h.groups)))}
	if !inv.listed {
		return vars
	}
	if inv.hostsByGroup == nil {
		for _, group := range inv.groups {
			inv.hostsByGroup = append(inv.hostsByGroup, jinja.Entry{Key: jinja.Value{V: group}, Value: listOf(inv.hostsOf(group))})
		}
	}
	vars["groups"] = jinja.Value{V: inv.hostsByGroup}
	return vars
}

func listOf(names []string) jinja.Value {
	list := make([]jinja.Value, len(names))
	for i, name := range names {
		list[i].V = name
	}
	return jinja.Value{V: list}
}
