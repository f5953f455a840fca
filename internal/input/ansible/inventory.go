package ansible

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/jinja"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// inventory is one cluster's hosts and groups.
type inventory struct {
	name string
	// dir holds its group_vars and host_vars.
	dir   string
	hosts []string
	// groups are in the order in which they are defined.
	groups  []string
	defined map[string]bool
	// members has each group's own hosts, children its groups, and parents the groups that hold it.
	members, children, parents map[string][]string
	// listedIn has the groups that name each host.
	listedIn            map[string][]string
	groupVars, hostVars map[string]variables
	// listed is false if the hosts are not all written out.
	listed bool
	// hostsByGroup is the variable "groups", once a host has needed it.
	hostsByGroup jinja.Dict
	// ranged counts towards maxRanged.
	ranged int
}

func newInventory(name, dir string) *inventory {
	return &inventory{
		name: name, dir: dir, listed: true, groups: []string{"all", "ungrouped"}, children: map[string][]string{},
		members: map[string][]string{}, parents: map[string][]string{}, listedIn: map[string][]string{},
		defined:   map[string]bool{"all": true, "ungrouped": true},
		groupVars: map[string]variables{}, hostVars: map[string]variables{},
	}
}

var (
	inventoryFolder = lazyregexp.New(`^(inventor(y|ies)|environments?|envs?|hosts)$`)
	inventoryFile   = lazyregexp.New(`^[^.]+(\.(ini|ya?ml|inv|inventory|hosts))?$`)
	iniSection      = lazyregexp.New(`(?m)^\[([\w-]+)(?::(vars|children))?\]\s*(?:[#;].*)?$`)
	// otherINI are the files of other tools that have sections.
	otherINI = []string{"tox.ini", "pytest.ini", "mypy.ini", "Pipfile"}
)

// inventories finds the project's. With none, it has one with no hosts.
// If one has the given name, it is the only one.
func (p *project) inventories(only string) (all []*inventory) {
	if only != "" {
		if inv := p.inventoryAt(filepath.Join(p.roots[0], filepath.FromSlash(only))); len(inv.hosts) > 0 {
			return []*inventory{inv}
		}
	}
	each := func(dir string) (found []*inventory) {
		for _, name := range p.list(dir) {
			path := filepath.Join(dir, name)
			inv := newInventory(p.relative(path), dir)
			if p.readInventory(inv, path) {
				found = append(found, inv)
			}
		}
		return found
	}
	for _, root := range p.roots {
		all = append(all, each(root)...)
		for _, name := range p.list(root) {
			dir := filepath.Join(root, name)
			if !inventoryFolder.MatchString(name) {
				// Such as production/, beside the playbooks.
				if p.has(dir, "group_vars") && !slices.Contains(p.roots, dir) {
					all = append(all, p.folderInventory(dir))
				}
				continue
			}
			files := each(dir)
			if len(files) == 0 && p.has(dir, "group_vars") {
				files = append(files, newInventory(p.relative(dir), dir))
			}
			all = append(all, files...)
			for _, name := range p.list(dir) {
				if inv := p.folderInventory(filepath.Join(dir, name)); !strings.HasSuffix(name, "_vars") && (len(inv.hosts) > 0 || p.has(inv.dir, "group_vars")) {
					all = append(all, inv)
				}
			}
		}
	}
	for _, path := range p.configured {
		if inv := p.inventoryAt(path); len(inv.hosts) > 0 {
			isPart := func(other *inventory) bool { return other.name == inv.name || other.dir == path }
			all = append(slices.DeleteFunc(all, isPart), inv)
		}
	}
	if len(all) == 0 {
		return []*inventory{newInventory("", p.roots[0])}
	}
	return all
}

// inventoryAt reads a file, or a folder whose files are one inventory together.
func (p *project) inventoryAt(path string) *inventory {
	if _, isFolder := p.tree.List(path); isFolder {
		return p.folderInventory(path)
	}
	inv := newInventory(p.relative(path), filepath.Dir(path))
	p.readInventory(inv, path)
	return inv
}

func (p *project) folderInventory(dir string) *inventory {
	inv := newInventory(p.relative(dir), dir)
	for _, name := range p.list(dir) {
		p.readInventory(inv, filepath.Join(dir, name))
	}
	return inv
}

// readInventory adds a file's hosts, and reports whether it has any. A script is not run.
func (p *project) readInventory(inv *inventory, path string) bool {
	name, before := filepath.Base(path), len(inv.hosts)
	if !inventoryFile.MatchString(name) || slices.Contains(otherINI, name) {
		return false
	}
	if ext := filepath.Ext(name); ext == ".yml" || ext == ".yaml" {
		groups, _ := p.document(path) // Most YAML here is something else.
		for _, e := range entries(groups) {
			inv.addGroup(e)
		}
	} else if data, err := p.tree.Read(path); err == nil {
		if f := source.DecodeText(path, data); iniSection.MatchString(f.Text) && !strings.HasPrefix(f.Text, "#!") {
			inv.addINI(f)
		}
	}
	return len(inv.hosts) > before
}

func entries(v jinja.Value) jinja.Dict {
	dict, _ := v.V.(jinja.Dict)
	return dict
}

func field(v jinja.Value, name string) jinja.Value {
	value, _ := entries(v).Get(name)
	return value
}

func textOf(v jinja.Value) string {
	text, _ := v.V.(string)
	return text
}

const (
	// maxRange bounds the hosts that one name such as node[01:20] stands for.
	maxRange = 1000
	// maxRanged bounds those that all such names of an inventory do.
	maxRanged = 100_000
)

var (
	hostRange = lazyregexp.New(`^([^\[]*)\[(\d{1,9}):(\d{1,9})\]([^\[]*)$`)
	hostPort  = lazyregexp.New(`^([^:\[]+(?:\[[^\]]*\][^:\[]*)*):\d+$`)
)

// hostsNamed expands a range of numbers. Any other range stays as it is, and stands for its hosts.
func (inv *inventory) hostsNamed(name string) (hosts []string) {
	name = hostPort.ReplaceAllString(name, "$1")
	m := hostRange.FindStringSubmatch(name)
	if m == nil {
		return []string{name}
	}
	first, _ := strconv.Atoi(m[2]) // The pattern has checked both.
	last, _ := strconv.Atoi(m[3])
	if last < first || last-first >= maxRange || inv.ranged+last-first >= maxRanged {
		return []string{name}
	}
	inv.ranged += last - first + 1
	for i := first; i <= last; i++ {
		hosts = append(hosts, fmt.Sprintf("%s%0*d%s", m[1], len(m[2]), i, m[4]))
	}
	return hosts
}

func (inv *inventory) addHost(group, name string, vars variables) {
	for _, host := range inv.hostsNamed(name) {
		if inv.hostVars[host] == nil {
			inv.hosts = append(inv.hosts, host)
		}
		inv.listed = inv.listed && !strings.Contains(host, "[")
		inv.members[group], inv.hostVars[host] = append(inv.members[group], host), extended(inv.hostVars[host], vars)
		inv.listedIn[host] = append(inv.listedIn[host], group)
	}
}

// define enters a group. Ansible adds a child that was named earlier to its parents only now.
func (inv *inventory) define(group string) {
	if !inv.defined[group] {
		inv.groups, inv.defined[group] = append(inv.groups, group), true
		for _, parent := range inv.parents[group] {
			inv.children[parent] = append(inv.children[parent], group)
		}
	}
}

func (inv *inventory) addChild(group, child string) {
	inv.parents[child] = append(inv.parents[child], group)
	if inv.defined[child] {
		inv.children[group] = append(inv.children[group], child)
	}
}

func (inv *inventory) addGroup(e jinja.Entry) {
	group := textOf(e.Key)
	inv.define(group)
	for _, host := range entries(field(e.Value, "hosts")) {
		inv.addHost(group, textOf(host.Key), variablesOf(host.Value))
	}
	inv.groupVars[group] = extended(inv.groupVars[group], variablesOf(field(e.Value, "vars")))
	for _, child := range entries(field(e.Value, "children")) {
		inv.addChild(group, textOf(child.Key))
		inv.addGroup(child)
	}
}

// hostsOf lists a group's own hosts, and then those of the groups below it, level by level.
func (inv *inventory) hostsOf(group string) (hosts []string) {
	queue, queued, seen := []string{group}, map[string]bool{group: true}, map[string]bool{}
	for i := 0; i < len(queue); i++ {
		below := inv.children[queue[i]]
		if queue[i] == "all" {
			topmost := slices.DeleteFunc(slices.Clone(inv.groups), func(g string) bool { return len(inv.parents[g]) > 0 })
			below = slices.Concat([]string{"ungrouped"}, below, topmost)
		}
		for _, child := range below {
			if !queued[child] {
				queue, queued[child] = append(queue, child), true
			}
		}
		members := inv.members[queue[i]]
		if queue[i] == "ungrouped" {
			members = slices.DeleteFunc(slices.Concat(members, inv.members["all"]), func(h string) bool { return inv.groupsOf(h)[0] != "ungrouped" })
		}
		for _, host := range members {
			if !seen[host] {
				hosts, seen[host] = append(hosts, host), true
			}
		}
	}
	return hosts
}

var (
	hostVariable  = lazyregexp.New(`(\w+)=("[^"]*"|'[^']*'|\S*)`)
	groupVariable = lazyregexp.New(`^\s*(\w+)\s*=\s*(.*?)\s*$`)
)

func (inv *inventory) addINI(f *source.File) {
	group, kind := "ungrouped", ""
	for start := 0; start < len(f.Text); start = f.LineEnd(start) + 1 {
		line := f.Text[start:f.LineEnd(start)]
		assigned := func(pattern *lazyregexp.Regexp, line string) variables {
			vars := variables{}
			for _, m := range pattern.FindAllStringSubmatchIndex(line, -1) {
				vars[line[m[2]:m[3]]] = jinja.Value{V: iniValue(line[m[4]:m[5]]), At: f.Origin(start + m[4])}
			}
			return vars
		}
		words, section := strings.Fields(line), iniSection.FindStringSubmatch(strings.TrimSpace(line))
		switch {
		case len(words) == 0, strings.ContainsAny(words[0][:1], "#;"):
		case section != nil:
			group, kind = section[1], section[2]
			if kind != "vars" {
				inv.define(group)
			}
		case kind == "vars":
			inv.groupVars[group] = extended(inv.groupVars[group], assigned(groupVariable, line))
		case kind == "children":
			inv.addChild(group, words[0])
		case !strings.Contains(words[0], "=") && (len(words) == 1 || words[1] != "="):
			line, _, _ = strings.Cut(line, " #")
			inv.addHost(group, words[0], assigned(hostVariable, line))
		}
	}
}

// iniValue reads a value as Python does, if it is one of Python's.
func iniValue(text string) any {
	switch {
	case text == "True", text == "False":
		return text == "True"
	case len(text) >= 2 && strings.ContainsAny(text[:1], `"'`) && text[len(text)-1] == text[0]:
		return textValue(text[1 : len(text)-1])
	case strings.HasPrefix(text, "["), strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "{{"), strings.Contains(text, "#"):
		return nil
	}
	return plainValue(text)
}

// groupsOf lists a host's groups but "all", in the order in which their
// variables apply: parents first, then by priority, and then by name.
func (inv *inventory) groupsOf(host string) []string {
	groups := map[string]bool{}
	var add func(group string)
	add = func(group string) {
		if !groups[group] && group != "all" && group != "ungrouped" {
			groups[group] = true
			for _, parent := range inv.parents[group] {
				add(parent)
			}
		}
	}
	for _, group := range inv.listedIn[host] {
		add(group)
	}
	if len(groups) == 0 {
		return []string{"ungrouped"}
	}
	// Only groups that hold one another in a circle get deeper in every round.
	depths, names := map[string]int{"all": -1}, slices.Sorted(maps.Keys(groups))
	for round, deeper := 0, true; deeper && round < len(names); round++ {
		deeper = false
		for _, group := range names {
			for _, parent := range inv.parents[group] {
				if depths[parent] >= depths[group] {
					depths[group], deeper = depths[parent]+1, true
				}
			}
		}
	}
	priority := func(group string) int {
		if n, given := inv.groupVars[group]["ansible_group_priority"].V.(int); given {
			return n
		}
		return 1
	}
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(depths[a], depths[b]), cmp.Compare(priority(a), priority(b)))
	})
	return names
}
