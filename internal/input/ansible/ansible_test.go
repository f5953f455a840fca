package ansible_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/internal/input/ansible"
	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/source"
)

// The projects here are made up. testdata/*.rendered is what ansible-core 2.14.18
// made of them; `make ansible-live` asks the installed one again.

const template = "roles/yarn/templates/out.j2"

// project holds files by their paths. A line "@place" stands for that place's variables.
type project map[string]string

var common = project{
	"live/hosts": `[rm]
localhost who=rm @host in the inventory

[first]
localhost
[second]
localhost
[yarn:children]
workers
rm
[workers]
w[08:10].invalid:2222
[spare]
s.invalid
[first:vars]
ansible_group_priority=2
@group with priority
[second:vars]
@later group
[yarn:vars]
@parent in the inventory
[rm:vars]
@child in the inventory
[all:vars]
@all in the inventory
`,
	"site.yml": `- hosts: all:!workers:!spare
  gather_facts: false
  vars:
    unused: 1
    @play
  vars_files: [sizes.yml]
  roles:
    - common
    - role: yarn
      @parameter
`,
	"vars/sizes.yml":                 "@vars_files",
	"roles/common/defaults/main.yml": "@another role's defaults",
	"roles/common/vars/main.yml":     "@another role's vars",
	"roles/unused/vars/main.yml":     "who: nobody",
	"roles/yarn/defaults/main.yml":   "@defaults",
	"roles/yarn/vars/main.yml":       "@vars",
	"roles/yarn/tasks/main.yml":      "- template: {src: out.j2, dest: '{{ playbook_dir }}/out'}",
	"live/group_vars/all/a.yml":      "@inventory's all, first file",
	"live/group_vars/all/b.yml":      "@inventory's all, second file",
	"live/group_vars/all.yml":        "@file beside a folder",
	"live/group_vars/yarn.yml":       "@inventory's parent",
	"live/group_vars/rm.yaml":        "@inventory's child",
	"live/host_vars/localhost.yml":   "@inventory's host",
	"group_vars/all":                 "@playbook's all",
	"group_vars/yarn.yml":            "@playbook's parent",
	"group_vars/rm.yml":              "@playbook's child",
	"host_vars/localhost.yml":        "@playbook's host",
}

// withPairs gives each two places a variable that only they define, and has the
// template show, on a line for each place, which one wins against each later place.
func withPairs(value func(place int) string) project {
	var names, places []string
	for name := range common {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		for line := range strings.Lines(common[name]) {
			if _, place, found := strings.Cut(line, "@"); found {
				places = append(places, strings.TrimSpace(place))
			}
		}
	}
	filled, shown := project{}, "{{ who }}\n"
	for _, name := range names {
		for line := range strings.Lines(common[name]) {
			before, place, found := strings.Cut(line, "@")
			if !found {
				filled[name] += line
				continue
			}
			i := slices.Index(places, strings.TrimSpace(place))
			format := before + "%s: %s\n"
			if strings.HasPrefix(before, "localhost") {
				filled[name], format = filled[name]+before, `%s="%s" `
			} else if name == "live/hosts" {
				format = "%s=%s\n"
			}
			shown += fmt.Sprintf("%d %s:", i, places[i])
			for j := range places {
				filled[name] += fmt.Sprintf(format, fmt.Sprintf("v%d_%d", min(i, j), max(i, j)), value(i))
				if j > i {
					shown += fmt.Sprintf(" {{ v%d_%d }}", i, j)
				}
			}
			filled[name] += "\n"
			shown += "\n"
		}
	}
	filled[template] = shown
	return filled
}

func TestPrecedenceIsAnsibles(t *testing.T) {
	agrees(t, "precedence", withPairs(func(place int) string { return fmt.Sprint(place) }))
}

func TestDictionariesAreMergedIfAnsibleIsToldTo(t *testing.T) {
	p := plain("{% for k, v in site | dictsort %}{{ k }}={{ v.x | default(0) }},{{ v.y | default(0) }} {% endfor %}\n")
	p["ansible.cfg"] = "[defaults]\nhash_behaviour = merge\n"
	p["roles/yarn/defaults/main.yml"] = "site: {a: {x: 1, y: 1}, b: {x: 1}}"
	p["group_vars/all"] = "site: {a: {y: 2}, c: {x: 2}}"
	p["host_vars/localhost.yml"] = "site: {c: {y: 3}}"
	agrees(t, "merged", p)
}

func TestJinjaIsAnsibles(t *testing.T) {
	p := plain(read(t, "testdata/jinja.j2"))
	p["roles/yarn/defaults/main.yml"] = read(t, "testdata/variables.yml")
	p["roles/yarn/templates/macros.j2"] = "{% macro pair(k, v='none') %}{{ k }}={{ v }}{% endmacro %}\n{% macro size() %}{{ mb }}{% endmacro %}\n"
	p["roles/yarn/templates/parts/item.j2"] = "<{{ q }}:{{ mb }}>\n"
	agrees(t, "jinja", p)
}

func TestAHeaderChangesTheWhiteSpace(t *testing.T) {
	agrees(t, "header", plain("#jinja2: lstrip_blocks: True, trim_blocks: False\na\n  {% if true %}\n  b\n  {% endif %}\nc\n"))
}

// plain is the common project with a template, and no variables in its places.
func plain(text string) project {
	p := project{template: text}
	for name, content := range common {
		for line := range strings.Lines(content) {
			before, _, found := strings.Cut(line, "@")
			if p[name] += before; found {
				p[name] += "\n"
			}
		}
	}
	return p
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// agrees compares a project's rendering with Ansible's. Only a line that starts with "?" may be unknown.
func agrees(t *testing.T, name string, p project) {
	t.Helper()
	dir, recording := t.TempDir(), filepath.Join("testdata", name+".rendered")
	for path, text := range p {
		write(t, filepath.Join(dir, path), text)
	}
	if os.Getenv("YARNDOC_LIVE") != "" {
		play := exec.CommandContext(t.Context(), "ansible-playbook", "-i", "live/hosts", "--limit", "localhost", "--connection", "local", "site.yml")
		play.Dir = dir
		if out, err := play.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if os.Getenv("GOLDIE_UPDATE") != "" {
			write(t, recording, read(t, filepath.Join(dir, "out")))
		}
		recording = filepath.Join(dir, "out")
	}
	f := source.DecodeText(filepath.Join(dir, template), []byte(p[template]))
	clusters, err := ansible.Render(f, filetree.Reader{Roots: []string{dir}, Content: source.Read}, "")
	if err != nil || len(clusters) != 1 || len(clusters[0].Hosts) != 1 {
		t.Fatalf("want one host of one inventory, got %v, %v", clusters, err)
	}
	got, want := lines(clusters[0].Hosts[0].Text), lines(read(t, recording))
	if len(got) != len(want) {
		t.Fatalf("got\n%s\nAnsible gives\n%s", clusters[0].Hosts[0].Text, read(t, recording))
	}
	for i, line := range got {
		if excused := strings.HasPrefix(line, "?") && strings.Contains(line, "unknown"); line != want[i] && !excused {
			t.Errorf("line %d is\n%s\nAnsible gives\n%s", i+1, line, want[i])
		}
	}
}

func FuzzRender(f *testing.F) {
	f.Add("{% macro m(a, b=1) %}{{ m(a) }}{{ m(b) }}{% endmacro %}{{ m(1) }}")
	f.Add("{% for i in range(999999999999) %}{{ (i if i else [1][:i]) | int }}{% endfor %}")
	f.Add("{% include 'out.j2' %}{% set a, b %}{% endset %}{% from 'out.j2' import , %}")
	dir := f.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "tasks"), 0o750); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(dir, "templates", "out.j2")
		write(t, path, text)
		clusters, err := ansible.Render(source.DecodeText(path, []byte(text)), filetree.Reader{Roots: []string{dir}, Content: source.Read}, "")
		if err != nil && len(clusters) > 0 {
			t.Errorf("it both renders and fails: %v", err)
		}
	})
}

// FuzzProject covers the files around a template: its inventory, a playbook, tasks and variables.
func FuzzProject(f *testing.F) {
	names := []string{"hosts", "hosts.yml", "site.yml", "roles/yarn/tasks/main.yml", "group_vars/all.yml", "ansible.cfg"}
	f.Add(strings.Join([]string{
		"[rm]\nm a=1\n[w]\nw[08:10]:22\n[y:children]\nw\nrm\n[y:vars]\na={{ b }}\n",
		"all: {children: {w: {hosts: {n: {a: 2}}, vars: {b: [1]}}}}",
		"- hosts: all:!w\n  vars_files: [v.yml]\n  roles: [{role: yarn, a: 3}]\n",
		"- set_fact: {a: 4}\n  when: b\n- include_tasks: main.yml\n- block: [{include_vars: v.yml}, {group_by: {key: w}}]\n",
		"a: &x {c: '{{ groups.w | length }}'}\nb: {<<: *x}\n", "hash_behaviour = merge\ninventory = hosts\n",
	}, "\f"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		parts := append(strings.Split(text, "\f"), make([]string, len(names))...)
		for i, name := range names {
			write(t, filepath.Join(dir, name), parts[i])
		}
		file := source.DecodeText(filepath.Join(dir, template), []byte("{{ a }} {{ b }} {{ groups }} {{ group_names }}"))
		clusters, _ := ansible.Render(file, filetree.Reader{Roots: []string{dir}, Content: source.Read}, "")
		for _, c := range clusters {
			if len(c.Hosts) == 0 {
				t.Errorf("the inventory %q has no rendering", c.Inventory)
			}
		}
	})
}
