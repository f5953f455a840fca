// Package broken finds the references that resolved before a change, and no longer do.
package broken

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/oozie"
)

// Change is the references of two states of a tree. All paths of files are
// absolute, and those of Before but its targets are already renamed.
type Change struct {
	Before, Now []oozie.Reference
	// Renamed gives the present path of a file.
	Renamed func(path string) string
}

// Break is a reference that a change has broken.
type Break struct {
	// Index is its place in Now.
	Index int
	// Was is the reference that resolved. It is zero for a name that is new.
	Was oozie.Reference
}

// site is where one job has references of one kind.
type site struct{ submitter, within, file, kind string }

func siteOf(r oozie.Reference) site { return site{r.Submitter, r.Within, r.Origin.File, r.Kind} }

// IsName reports whether a reference is to a value, and not to a file.
func IsName(r oozie.Reference) bool { return r.Kind == "variable" || r.Kind == "parameter" }

// nameAt is a name that a site refers to.
type nameAt struct {
	site
	name string
}

// dropped is what a change took from a site.
type dropped struct {
	// first is the first reference that is gone, if any is.
	first *oozie.Reference
	// unresolved is true if one that is gone did not resolve.
	unresolved bool
	// names are those that resolved, and are now used less or not at all.
	names []string
}

// maxDropped bounds the names among which a new one is looked for as a slip.
const maxDropped = 1000

type comparison struct {
	Change
	before, now map[nameAt]oozie.Reference
	// dropped holds what each site no longer refers to.
	dropped map[site]dropped
	// targets holds the files that are referred to now.
	targets map[string]bool
	// inFile holds the earlier references by file and name, whatever the job.
	inFile map[[2]string][]oozie.Reference
	// lacked holds, for each earlier submitter, the names that had no value.
	lacked map[string]map[string]bool
	// moved holds the files that were renamed, by their present paths.
	moved map[string]bool
}

// Find lists what a change has broken. moved are the present paths of the files that it renamed.
func Find(change Change, moved []string) []Break {
	c := comparison{
		Change: change, before: byName(change.Before), now: byName(change.Now),
		dropped: map[site]dropped{}, targets: map[string]bool{},
		inFile: map[[2]string][]oozie.Reference{}, lacked: map[string]map[string]bool{}, moved: map[string]bool{},
	}
	for _, path := range moved {
		c.moved[path] = true
	}
	for _, r := range change.Now {
		c.targets[r.Target] = true
	}
	for _, r := range change.Before {
		c.noteDropped(r)
		key := [2]string{r.Origin.File, r.Name}
		c.inFile[key] = append(c.inFile[key], r)
		if c.lacked[r.Submitter] == nil {
			c.lacked[r.Submitter] = map[string]bool{}
		}
		if IsName(r) && !r.Resolved {
			c.lacked[r.Submitter][r.Name] = true
		}
	}
	var breaks []Break
	for i, r := range change.Now {
		judge := c.file
		if IsName(r) {
			judge = c.name
		}
		if was, isBroken := judge(r); isBroken {
			breaks = append(breaks, Break{i, was})
		}
	}
	return breaks
}

// byName has the first reference of each site to each name.
func byName(all []oozie.Reference) map[nameAt]oozie.Reference {
	first := map[nameAt]oozie.Reference{}
	for _, r := range slices.Backward(all) {
		first[nameAt{siteOf(r), r.Name}] = r
	}
	return first
}

func (c comparison) noteDropped(was oozie.Reference) {
	d := c.dropped[siteOf(was)]
	is, kept := c.now[nameAt{siteOf(was), was.Name}]
	if !kept {
		d.first, d.unresolved = cmp.Or(d.first, &was), d.unresolved || !was.Resolved
	}
	if was.Resolved && (!kept || is.Uses < was.Uses) && len(d.names) < maxDropped {
		d.names = append(d.names, was.Name)
	}
	c.dropped[siteOf(was)] = d
}

// name judges a variable or a script's parameter.
func (c comparison) name(r oozie.Reference) (oozie.Reference, bool) {
	if r.Resolved {
		return oozie.Reference{}, false
	}
	if was, ok := c.before[nameAt{siteOf(r), r.Name}]; ok {
		return was, was.Resolved
	}
	lacked, submittedBefore := c.lacked[r.Submitter]
	if !submittedBefore || lacked[r.Name] {
		return oozie.Reference{}, false
	}
	// A name that takes the place of one that is much like it is a slip.
	if near, ok := words.Nearest(r.Name, c.dropped[siteOf(r)].names); ok && (r.Submitted || r.Sealed) {
		return c.before[nameAt{siteOf(r), near}], true
	}
	// A properties file that gave every value is all that its job is given.
	return oozie.Reference{}, r.Sealed || r.Submitted && len(lacked) == 0
}

// file judges a reference to a file.
func (c comparison) file(r oozie.Reference) (oozie.Reference, bool) {
	if r.Resolved && !r.Guessed {
		return oozie.Reference{}, false
	}
	was, ok := c.earlierSelf(r)
	// Where a path has gained a variable, only that variable can be judged.
	gainedVariable := slices.ContainsFunc(r.Open, func(name string) bool { return !slices.Contains(was.Open, name) })
	switch {
	case !ok || !was.Resolved || gainedVariable:
		return was, false
	case !r.Resolved:
		return was, true
	case r.Path != was.Path:
		expected, mirrored := mirror(was, r.Path)
		return was, mirrored && r.Target != expected && r.Target != c.Renamed(expected)
	}
	// The path is as it was, so a guess must not stand in for a file that has gone.
	tookAnother := r.Target != c.Renamed(was.Target)
	leftBehind := !was.Guessed && r.Target != was.Target && !c.moved[r.Origin.File]
	return was, tookAnother && !c.targets[was.Target] || leftBehind
}

// earlierSelf finds what a reference to a file was before the change.
func (c comparison) earlierSelf(r oozie.Reference) (oozie.Reference, bool) {
	if was, ok := c.before[nameAt{siteOf(r), r.Name}]; ok {
		return was, true
	}
	// Its action or its submitter may have another name.
	if same := c.inFile[[2]string{r.Origin.File, r.Name}]; len(same) > 0 {
		return same[0], true
	}
	// Its path may have been edited.
	if d := c.dropped[siteOf(r)]; d.first != nil && !d.unresolved {
		return *d.first, true
	}
	return oozie.Reference{}, false
}

// mirroredNames is how many names, a file's and two folders', an HDFS path must
// share with a local one to show that the tree is deployed as it stands.
const mirroredNames = 3

// mirror gives the local file for an HDFS path, if an earlier reference shows where it must be.
func mirror(was oozie.Reference, remote string) (string, bool) {
	root, local, shared := was.Path, was.Target, 0
	for path.Base(root) == filepath.Base(local) && path.Dir(root) != root {
		root, local, shared = path.Dir(root), filepath.Dir(local), shared+1
	}
	rest, below := strings.CutPrefix(remote, strings.TrimSuffix(root, "/")+"/")
	return filepath.Join(local, filepath.FromSlash(rest)), below && shared >= mirroredNames
}
