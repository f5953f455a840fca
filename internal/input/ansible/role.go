package ansible

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/jinja"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// role is what a role and the plays that use it say of its variables.
type role struct {
	uses []use
	// alone stands in for a use where no play is known to have the role.
	alone use
	// ofTasks are the variables that tasks can set, all unknown.
	ofTasks variables
}

// use is one play's use of the role.
type use struct {
	// hosts are the parts of the play's pattern.
	hosts []string
	// under yield to an inventory's variables, and over beat them.
	under, over []variables
}

var patternWord = lazyregexp.New(`[^\s:,]+`)

// runsOn reports whether a host is in any part of the pattern, in each that has an &, and in none that has a !.
func (u use) runsOn(h host) bool {
	runs := false
	for _, word := range u.hosts {
		pattern := strings.TrimLeft(word, "!&")
		fits := func(name string) bool {
			matched, _ := path.Match(pattern, name) // A bad pattern matches nothing.
			return matched
		}
		matches := fits("all") || fits(h.name) || slices.ContainsFunc(h.groups, fits)
		if word[0] == '!' && matches || word[0] == '&' && !matches {
			return false
		}
		runs = runs || matches && word[0] != '&'
	}
	return runs
}

func (r role) usesOn(h host) []use {
	return slices.DeleteFunc(slices.Clone(r.uses), func(u use) bool { return !u.runsOn(h) })
}

func (r role) runsOn(h host) bool {
	return slices.ContainsFunc(r.uses, func(u use) bool { return u.runsOn(h) })
}

// variables gives a host's, from those that the inventory has for it. Each is
// worked out when it is asked for, as a template needs few of a project's.
func (r role) variables(p *project, h host, ofInventory variables) func(name string) (jinja.Value, bool) {
	uses := r.usesOn(h)
	if len(uses) == 0 {
		uses = r.uses
	}
	if len(uses) == 0 {
		uses = []use{r.alone}
	}
	return func(name string) (jinja.Value, bool) {
		if v, set := r.ofTasks[name]; set {
			return v, true
		}
		each := make([]variables, len(uses))
		for i, u := range uses {
			each[i] = variables{}
			for _, layer := range slices.Concat(u.under, []variables{ofInventory}, u.over) {
				if v, given := layer[name]; given {
					p.lay(each[i], name, v)
				}
			}
		}
		v, defined := agreed(each, true)[name]
		return v, defined
	}
}

func (p *project) readRole() role {
	r := role{ofTasks: variables{}}
	others := slices.DeleteFunc(p.allRoles(), func(dir string) bool { return dir == p.role })
	for _, dir := range slices.Concat(others, []string{p.role}, p.roots) {
		for _, file := range slices.Concat(p.filesAt(filepath.Join(dir, "tasks"), 0), p.filesAt(filepath.Join(dir, "meta"), 0)) {
			v, _ := p.document(file) // Ansible reports a broken task.
			p.setByTasks(v, dir, r.ofTasks)
		}
	}
	plays := p.plays()
	for _, pl := range plays {
		for _, section := range []string{"pre_tasks", "tasks", "post_tasks"} {
			p.setByTasks(field(pl.Value, section), pl.dir, r.ofTasks)
		}
	}
	// Any other role may run beside one that no play is known to use.
	anyOther, imported := p.namesOf(others), p.namesOf(slices.Collect(maps.Keys(p.imported)))
	r.alone = p.useAmong(nil, anyOther, nil)
	for _, pl := range plays {
		r.uses = append(r.uses, p.usesIn(pl, imported)...)
		if p.includes(pl) {
			u := p.useAmong(nil, anyOther, p.playVariables(pl))
			u.hosts = pl.hosts()
			r.uses = append(r.uses, u)
		}
	}
	return r
}

func (p *project) allRoles() (dirs []string) {
	if p.role != p.roots[0] {
		for _, name := range p.list(filepath.Dir(p.role)) {
			dirs = append(dirs, filepath.Join(filepath.Dir(p.role), name))
		}
	}
	return dirs
}

// possible has, as unknown, the variables of some roles that may run.
type possible struct{ defaults, vars variables }

func (p *project) namesOf(roles []string) possible {
	names := possible{variables{}, variables{}}
	for _, dir := range roles {
		maps.Copy(names.defaults, p.namesAt(filepath.Join(dir, "defaults")))
		maps.Copy(names.vars, p.namesAt(filepath.Join(dir, "vars")))
	}
	return names
}

// useAmong orders the places of a play in which some other roles surely run, and some may.
func (p *project) useAmong(sure []string, may possible, ofPlay variables) use {
	ofOthers := func(folder string) variables {
		var each []variables
		for _, dir := range sure {
			each = append(each, p.variablesAt(filepath.Join(dir, folder, "main")))
		}
		return agreed(each, false)
	}
	own := func(folder string) variables { return p.variablesAt(filepath.Join(p.role, folder, "main")) }
	return use{
		under: []variables{ofOthers("defaults"), may.defaults, own("defaults")},
		over:  []variables{ofPlay, ofOthers("vars"), may.vars, own("vars")},
	}
}

// usesIn gives a use for each time that a play lists the role, or one that depends on it.
func (p *project) usesIn(pl play, imported possible) (uses []use) {
	var running []string
	var given []variables
	// What a play gives to another role reaches this one in some releases of Ansible.
	leaked := variables{}
	listed, _ := field(pl.Value, "roles").V.([]jinja.Value)
	for _, entry := range listed {
		needed := p.withDependencies(p.roleNamed(entry))
		running = append(running, needed...)
		if slices.Contains(needed, p.role) {
			given = append(given, merged(variablesOf(field(entry, "vars")), variablesOf(entry)))
		} else {
			maps.Copy(leaked, variablesOf(field(entry, "vars")).doubted())
		}
	}
	if p.role == p.roots[0] {
		given = []variables{nil}
	}
	if len(given) == 0 {
		return nil
	}
	others := lastOfEach(slices.DeleteFunc(running, func(dir string) bool { return dir == p.role }))
	// A role from elsewhere, such as Galaxy, may have a default for any name.
	p.incomplete = p.incomplete || slices.ContainsFunc(others, func(dir string) bool { return len(p.list(dir)) == 0 })
	common := p.useAmong(others, imported, merged(p.playVariables(pl), leaked))
	common.hosts = pl.hosts()
	for _, parameters := range given {
		u := common
		u.over = append(slices.Clip(u.over), parameters)
		uses = append(uses, u)
	}
	return uses
}

// lastOfEach drops the roles that come again later, where their variables count.
func lastOfEach(dirs []string) (kept []string) {
	last := map[string]int{}
	for i, dir := range dirs {
		last[dir] = i
	}
	for i, dir := range dirs {
		if last[dir] == i {
			kept = append(kept, dir)
		}
	}
	return kept
}

// roleNamed returns the folder of the role that a play, a dependency or a task names.
func (p *project) roleNamed(entry jinja.Value) string {
	return filepath.Join(filepath.Dir(p.role), path.Base(cmp.Or(textOf(entry), textOf(field(entry, "role")), textOf(field(entry, "name")))))
}

// withDependencies lists a role, and those that it depends on.
func (p *project) withDependencies(role string) (dirs []string) {
	seen := map[string]bool{}
	var add func(dir string)
	add = func(dir string) {
		if !seen[dir] {
			seen[dir], dirs = true, append(dirs, dir)
			for _, dependency := range p.dependenciesOf(dir) {
				add(dependency)
			}
		}
	}
	add(role)
	return dirs
}

func (p *project) dependenciesOf(role string) []string {
	return p.dependencies.Get(role, func() (dirs []string) {
		meta, _ := p.document(p.found(filepath.Join(role, "meta", "main"))) // Ansible reports a broken one.
		listed, _ := field(meta, "dependencies").V.([]jinja.Value)
		for _, entry := range listed {
			dirs = append(dirs, p.roleNamed(entry))
		}
		return dirs
	})
}

// includes reports whether one of a play's own tasks runs the role.
func (p *project) includes(pl play) bool {
	var in func(v jinja.Value) bool
	in = func(v jinja.Value) bool {
		list, _ := v.V.([]jinja.Value)
		return slices.ContainsFunc(list, in) || slices.ContainsFunc(entries(v), func(e jinja.Entry) bool {
			return strings.HasSuffix(textOf(e.Key), "_role") && p.roleNamed(e.Value) == p.role || in(e.Value)
		})
	}
	return in(pl.Value)
}

// namesAt has, as unknown, the variables of the files at a path.
func (p *project) namesAt(place string) variables {
	return p.names.Get(place, func() variables {
		all := variables{}
		for _, file := range p.filesAt(place, 0) {
			v, _ := p.document(file) // It is reported where its values count.
			maps.Copy(all, variablesOf(v).doubted())
		}
		return all
	})
}

// agreed merges some places, with unknown for a variable on which they differ,
// and, if all must have it, for one that some lack.
func agreed(places []variables, allMustHave bool) variables {
	all := merged(places...)
	if len(places) == 1 {
		return all
	}
	given, differs := map[string]int{}, map[string]bool{}
	for _, place := range places {
		for name, v := range place {
			given[name]++
			differs[name] = differs[name] || !sameValue(v, all[name])
		}
	}
	for name := range all {
		if differs[name] || allMustHave && given[name] < len(places) {
			all[name] = jinja.Value{}
		}
	}
	return all
}

func sameValue(a, b jinja.Value) bool { return reflect.DeepEqual(a.V, b.V) }

// setByTasks adds, as unknown, the variables that some tasks can set.
func (p *project) setByTasks(v jinja.Value, dir string, set variables) {
	list, _ := v.V.([]jinja.Value)
	for _, item := range list {
		p.setByTasks(item, dir, set)
	}
	if _, isDependency := entries(v).Get("role"); isDependency {
		maps.Copy(set, variablesOf(v).doubted())
	}
	for _, e := range entries(v) {
		switch strings.TrimPrefix(textOf(e.Key), "ansible.builtin.") {
		case "set_fact", "vars":
			maps.Copy(set, variablesOf(e.Value).doubted())
			text, _ := e.Value.V.(jinja.Lazy)
			for _, m := range hostVariable.FindAllStringSubmatch(string(text)+textOf(e.Value), -1) {
				set[m[1]] = jinja.Value{}
			}
		case "register", "loop_var":
			set[textOf(e.Value)] = jinja.Value{}
		case "add_host", "group_by":
			p.regroups = true
		case "import_role", "include_role":
			if dir := p.roleNamed(e.Value); dir != p.role {
				p.imported[dir] = true
			}
		case "include_vars":
			p.includeVariables(cmp.Or(textOf(e.Value), textOf(field(e.Value, "file")), textOf(field(e.Value, "dir"))), dir, set)
		default:
			p.setByTasks(e.Value, dir, set)
		}
	}
}

// includeVariables adds, as unknown, what a task in a folder can include by a
// name, or by one that depends on a variable. Each place is added once.
func (p *project) includeVariables(name, dir string, set variables) {
	if name != "" {
		for _, folder := range []string{filepath.Join(dir, "vars"), filepath.Join(dir, "tasks"), dir, p.roots[0]} {
			if place := filepath.Join(folder, filepath.FromSlash(name)); !p.included[place] {
				p.included[place] = true
				maps.Copy(set, p.namesAt(place))
			}
		}
	}
	for _, folder := range []string{filepath.Join(dir, "vars"), filepath.Join(p.roots[0], "vars")} {
		if !p.searched[folder] {
			p.searched[folder] = true
			for _, name := range p.list(folder) {
				if !strings.HasPrefix(name, "main.") {
					maps.Copy(set, p.namesAt(filepath.Join(folder, name)))
				}
			}
		}
	}
}

// play is one play of a playbook in a folder.
type play struct {
	jinja.Value
	dir string
}

func (p *project) plays() (plays []play) {
	for _, root := range p.roots {
		for _, name := range p.list(root) {
			if ext := filepath.Ext(name); ext != ".yml" && ext != ".yaml" {
				continue
			}
			book, _ := p.document(filepath.Join(root, name)) // Ansible reports a broken playbook.
			list, _ := book.V.([]jinja.Value)
			for _, v := range list {
				if _, isPlay := entries(v).Get("hosts"); isPlay {
					plays = append(plays, play{v, root})
				}
			}
		}
	}
	return plays
}

// hosts are the parts of the play's pattern, or "all" if a variable gives it.
func (pl play) hosts() []string {
	v := field(pl.Value, "hosts")
	list, _ := v.V.([]jinja.Value)
	patterns := []string{textOf(v)}
	for _, item := range list {
		patterns = append(patterns, cmp.Or(textOf(item), "all"))
	}
	return patternWord.FindAllString(cmp.Or(strings.Join(patterns, ","), "all"), -1)
}

func (p *project) playVariables(pl play) variables {
	vars := variablesOf(field(pl.Value, "vars"))
	prompts, _ := field(pl.Value, "vars_prompt").V.([]jinja.Value)
	for _, prompt := range prompts {
		vars[textOf(field(prompt, "name"))] = jinja.Value{}
	}
	files, _ := field(pl.Value, "vars_files").V.([]jinja.Value)
	for _, file := range files {
		name := textOf(file)
		if name == "" {
			// Which file it is depends on a variable.
			maps.Copy(vars, p.namesAt(filepath.Join(pl.dir, "vars")))
			p.incomplete = true
			continue
		}
		name = filepath.FromSlash(name)
		found := cmp.Or(p.found(filepath.Join(pl.dir, "vars", name)), p.found(filepath.Join(pl.dir, name)))
		// A file of secrets is often kept out of the repository.
		p.incomplete = p.incomplete || found == ""
		for name, v := range p.variablesAt(found) {
			p.lay(vars, name, v)
		}
	}
	return vars
}
