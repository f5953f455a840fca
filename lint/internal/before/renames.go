package before

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/source"
)

const (
	// leastAlike is the share of its lines that a renamed file keeps, as in Git.
	leastAlike = 0.5
	// maxPairs bounds the comparisons in one group of files. A larger group is
	// divided by the files' names, then by their lines, then by their folders' names.
	maxPairs = 250_000
)

// version is a file that only one of the states has.
type version struct {
	// path is absolute, and in the present tree.
	path  string
	lines map[string]bool
}

func readVersion(path, stored string) version {
	v := version{path, map[string]bool{}}
	data, _ := source.Read(stored) // What cannot be read is like no other file.
	for line := range strings.Lines(string(data)) {
		v.lines[strings.TrimSpace(line)] = true
	}
	return v
}

func (v version) likeness(o version) float64 {
	shared := 0
	for line := range v.lines {
		if o.lines[line] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(v.lines), len(o.lines), 1))
}

func (v version) name() string   { return filepath.Base(v.path) }
func (v version) folder() string { return filepath.Base(filepath.Dir(v.path)) }

func (v version) content() string {
	return strings.Join(slices.Sorted(maps.Keys(v.lines)), "\n")
}

// pair is a file that is gone, and a new one that is like it.
type pair struct {
	old, is  string
	likeness float64
	nearness int
}

func likeliestFirst(a, b pair) int {
	if order := cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(b.nearness, a.nearness)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.old, b.old), cmp.Compare(a.is, b.is))
}

// group has files of which any that is gone may have become any that is new.
type group struct{ gone, added []version }

func (g group) small() bool { return len(g.gone)*len(g.added) <= maxPairs }

func (g group) dividedBy(key func(version) string) map[string]group {
	parts := map[string]group{}
	for _, v := range g.gone {
		k := key(v)
		parts[k] = group{append(parts[k].gone, v), parts[k].added}
	}
	for _, v := range g.added {
		k := key(v)
		parts[k] = group{parts[k].gone, append(parts[k].added, v)}
	}
	return parts
}

// matching gives each file at most one other.
type matching struct {
	pairs []pair
	taken map[string]bool
}

// compare pairs the files of a group, unless it is too large.
func (m *matching) compare(g group) {
	if !g.small() {
		return
	}
	var alike []pair
	for _, old := range g.gone {
		for _, is := range g.added {
			if likeness := old.likeness(is); likeness >= leastAlike {
				alike = append(alike, pair{old.path, is.path, likeness, nearness(old.path, is.path)})
			}
		}
	}
	slices.SortFunc(alike, likeliestFirst)
	for _, p := range alike {
		if !m.taken[p.old] && !m.taken[p.is] {
			m.pairs, m.taken[p.old], m.taken[p.is] = append(m.pairs, p), true, true
		}
	}
}

// match pairs the files of a group of any size.
func match(all group) matching {
	m, groups := matching{taken: map[string]bool{}}, map[string]group{"": all}
	if !all.small() {
		groups = all.dividedBy(version.name)
	}
	paired := func(v version) bool { return m.taken[v.path] }
	for _, g := range groups {
		// Every app has a workflow.xml, so the name alone may not be enough.
		for _, key := range []func(version) string{version.content, version.folder} {
			if g.small() {
				break
			}
			for _, part := range g.dividedBy(key) {
				m.compare(part)
			}
			g = group{slices.DeleteFunc(g.gone, paired), slices.DeleteFunc(g.added, paired)}
		}
		m.compare(g)
	}
	slices.SortFunc(m.pairs, likeliestFirst)
	return m
}

// Files are those of one state.
type Files struct {
	Paths []string
	// Inside is false for a link that leads out of the given folders, which is not read.
	Inside func(path string) bool
}

// Renames pairs the files of the earlier state that are gone with those of the
// present that are new, by their content. It takes each old path, as Present
// gives it, to the new one; so too for the folders that went with them.
func (s *State) Renames(earlier, present Files) map[string]string {
	var gone, added []version
	for _, path := range earlier.Paths {
		if !exists(s.Present(path)) && earlier.Inside(path) {
			gone = append(gone, readVersion(s.Present(path), path))
		}
	}
	if len(gone) == 0 {
		return map[string]string{}
	}
	for _, path := range present.Paths {
		if _, existed := s.Earlier(path); !existed && present.Inside(path) {
			added = append(added, readVersion(path, path))
		}
	}
	m, renamed := match(group{gone, added}), map[string]string{}
	var folders []string
	for _, p := range m.pairs {
		renamed[p.old] = p.is
		if dir := filepath.Dir(p.old); renamed[dir] == "" && !exists(dir) {
			renamed[dir] = filepath.Dir(p.is)
			folders = append(folders, dir)
		}
	}
	// A folder takes its other files along, such as a config-default.xml.
	for _, dir := range folders {
		stored, _ := s.Earlier(dir)
		entries, _ := os.ReadDir(stored) // What cannot be listed counts as new.
		for _, e := range entries {
			old, is := filepath.Join(dir, e.Name()), filepath.Join(renamed[dir], e.Name())
			if _, existed := s.Earlier(is); renamed[old] == "" && !m.taken[is] && !existed && exists(is) {
				renamed[old] = is
			}
		}
	}
	return renamed
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// nearness counts the bytes with which two paths both start, and both end. It tells copies of one file apart.
func nearness(a, b string) int {
	most, start, end := min(len(a), len(b)), 0, 0
	for start < most && a[start] == b[start] {
		start++
	}
	for end < most && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start + end
}
