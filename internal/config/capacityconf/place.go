package capacityconf

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
)

// Submission is what the choice of a queue depends on. Without Groups, the
// mappings that need them are passed over.
type Submission struct {
	Name, User string
	Groups     []string
	// Queue is as submitted; empty means "default".
	Queue string
}

// Rejection is why an application gets no queue.
type Rejection struct {
	// Message is a lower-case clause.
	Message string
	// Origin is the setting that decides it.
	Origin finding.Origin
	// Parent is set if the leaf itself could not be made. If that parent was made
	// for it, it stays, and the caller must Add it.
	Parent *Queue
}

// Place chooses the leaf of an application. If that leaf, and perhaps its
// parent, is made for it, the caller must Add them.
func (d *Directory) Place(s Submission) (*Queue, *Rejection) {
	s.Queue = cmp.Or(s.Queue, "default")
	name, by, no := d.mapped(s)
	if by != nil && d.profile.passesLeafName {
		name, no = d.byLeafName(name, by, s.User)
	}
	if no != nil {
		return nil, no
	}
	q := d.Find(name)
	parent, below := (*Queue)(nil), []string(nil)
	if q == nil && len(d.all(name)) == 0 && (by != nil || d.profile.weights) {
		parent, below = d.creatable(name)
	}
	isManagedLeaf := q != nil && q.isManagedLeaf()
	wouldBeManagedLeaf := q == nil && parent != nil && parent.Creates.V == Managed
	switch {
	case by == nil && (isManagedLeaf || wouldBeManagedLeaf):
		return nil, &Rejection{Message: fmt.Sprintf("queue %q takes only the applications that a queue mapping sends to it", name), Origin: d.Root.Origin}
	case q != nil && q.Leaf:
		return q, nil
	case q == nil && parent != nil:
		return d.create(parent, below)
	case by != nil:
		return nil, &Rejection{Message: fmt.Sprintf("a queue mapping sends %s's applications to %q, but %s", s.User, name, d.missing(name)), Origin: by.origin}
	}
	return nil, &Rejection{Message: d.missing(name), Origin: d.Root.Origin}
}

func (q *Queue) isManagedLeaf() bool {
	return q.Leaf && q.Index < 0 && q.Parent.Creates.V == Managed
}

// byLeafName is the queue that the scheduler takes for a mapping's target when it
// hears only the last part. The target's parent counts only if that finds nothing.
func (d *Directory) byLeafName(target string, by *mapping, user string) (string, *Rejection) {
	no := func(format string, args ...any) (string, *Rejection) {
		sends := fmt.Sprintf("a queue mapping sends %s's applications to %s, but Hadoop %v looks for it by its short name, ", user, target, d.cluster.Hadoop().Version)
		return "", &Rejection{Message: sends + fmt.Sprintf(format, args...), Origin: by.origin}
	}
	parent, leaf := splitPath(target)
	meant, found := d.Find(target), d.Find(leaf)
	switch {
	case found == nil && meant != nil && !meant.isManagedLeaf():
		namesakes := d.all(leaf)
		return no("which may mean %s or %s", namesakes[0].Path, namesakes[1].Path)
	case found == nil:
		return target, nil
	case found.isManagedLeaf() && parent != "" && found.Parent != d.Find(parent):
		return no("and finds %s, which another mapping has made", found.Path)
	}
	return leaf, nil
}

// mapped gives the queue's name after the mappings, and the one that chose it.
func (d *Directory) mapped(s Submission) (string, *mapping, *Rejection) {
	free := s.Queue == "default" || d.override.V
	if d.profile.mappings == mappingRules {
		if !free {
			return s.Queue, nil, nil
		}
		return d.byRules(s)
	}
	// The first match settles it, even if its queue is not used.
	if m := d.firstMapping(s); m != nil {
		name := d.legacyTarget(m, s)
		if d.profile.fullPaths && len(d.all(name)) > 1 {
			// The mapping fails before anything looks at the queue that was asked for.
			return name, m, nil
		}
		if _, leaf := splitPath(name); name != "" && (free || d.profile.mappings != leafNames && leaf == s.Queue) {
			return name, m, nil
		}
	}
	return s.Queue, nil, nil
}

// firstMapping tries only those that can match, as a site may have one for each of its users.
func (d *Directory) firstMapping(s Submission) *mapping {
	subjects := []subject{{}, {"user", s.User}, {"application", s.Name}}
	for _, group := range s.Groups {
		subjects = append(subjects, subject{"group", group})
	}
	first := len(d.mappings)
	for _, who := range subjects {
		places := d.mappingsFor[who]
		if i := slices.IndexFunc(places, func(at int) bool { return d.mappings[at].matches(s) }); i >= 0 {
			first = min(first, places[i])
		}
	}
	if first == len(d.mappings) {
		return nil
	}
	return &d.mappings[first]
}

func (m *mapping) matches(s Submission) bool {
	switch {
	case len(s.Groups) == 0 && strings.Contains(m.target, "_group"):
		return false
	case m.kind == "group":
		return slices.Contains(s.Groups, m.source)
	case m.kind == "application":
		return m.source == "" || m.source == s.Name
	}
	return m.source == "" || m.source == s.User
}

// legacyTarget fills in the variables that a release before 3.4 knows in this
// kind of mapping. It is empty if the mapping gives way to the submitted queue.
func (d *Directory) legacyTarget(m *mapping, s Submission) string {
	dialect := d.profile.mappings
	anyone := m.kind == "user" && m.source == ""
	fill := func(part string) string {
		switch {
		case part == "%user" && (anyone || m.kind == "group" && dialect != leafNames):
			return s.User
		case part == "%primary_group" && (anyone || m.kind == "user" && dialect == queuePaths):
			return s.Groups[0]
		case part == "%secondary_group" && m.kind == "user" && dialect == queuePaths:
			return d.secondaryGroup("", s.Groups)
		}
		return part
	}
	parent, leaf := splitPath(m.target)
	parent, leaf = fill(parent), fill(leaf)
	name := strings.TrimPrefix(parent+"."+leaf, ".")
	if dialect != queuePaths {
		return name
	}
	above := d.Find(parent)
	switch {
	case !strings.Contains(m.target, ".") && len(d.all(leaf)) > 0:
		return leaf
	case above == nil || leaf == "":
		return ""
	case above.Creates.V != Managed && d.Find(above.Path+"."+leaf) == nil && !strings.HasPrefix(m.target, "%"):
		return ""
	}
	return above.Path + "." + leaf
}

// secondaryGroup is the first group after the primary that has a queue.
func (d *Directory) secondaryGroup(prefix string, groups []string) string {
	for _, group := range groups[1:] {
		if d.Find(prefix+group) != nil {
			return group
		}
	}
	return ""
}

func (d *Directory) byRules(s Submission) (string, *mapping, *Rejection) {
	fallback := "root.default"
	for i := range d.mappings {
		m := &d.mappings[i]
		if !m.matches(s) {
			continue
		}
		next, target := m.action, d.expand(m.target, s, fallback)
		if next == place {
			if path, ok := d.resolve(target, m.create); ok {
				return path, m, nil
			}
			next = m.fallback
		}
		switch next {
		case setDefault:
			fallback = target
		case placeDefault:
			if path, ok := d.resolve(fallback, false); ok {
				return path, m, nil
			}
			return "", nil, &Rejection{Message: fmt.Sprintf("a queue mapping falls back from %q to %q, but %s", target, fallback, d.missing(fallback)), Origin: m.origin}
		case reject:
			return "", nil, &Rejection{Message: fmt.Sprintf("queue mapping %d rejects this application of %s's", i+1, s.User), Origin: m.origin}
		default:
		}
	}
	return s.Queue, nil, nil
}

func (d *Directory) expand(target string, s Submission, fallback string) string {
	undot := func(name string) string { return strings.ReplaceAll(name, ".", "_dot_") }
	parts := strings.Split(target, ".")
	for i, part := range parts {
		switch part {
		case "%user":
			parts[i] = undot(s.User)
		case "%primary_group":
			parts[i] = undot(s.Groups[0])
		case "%secondary_group":
			parts[i] = d.secondaryGroup(strings.Join(append(parts[:i:i], ""), "."), s.Groups)
		case "%application":
			parts[i] = s.Name
		case "%default":
			parts[i] = fallback
		case "%specified":
			parts[i] = s.Queue
			if s.Queue == "default" {
				parts[i] = ""
			}
		}
	}
	return strings.Join(parts, ".")
}

// rooted spells out a path that starts with a short name.
func (d *Directory) rooted(path string) string {
	first, _, _ := strings.Cut(path, ".")
	if q := d.Find(first); q != nil {
		return q.Path + path[len(first):]
	}
	return path
}

// resolve reports whether a rule's target is a leaf, or may become one.
func (d *Directory) resolve(target string, create bool) (string, bool) {
	path := d.rooted(target)
	if q := d.Find(path); q != nil {
		return path, q.Leaf
	}
	parent, below := d.creatable(path)
	return path, create && parent != nil && len(below) <= 2
}
