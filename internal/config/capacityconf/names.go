package capacityconf

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// names finds queues by path and by short name.
type names map[string][]*Queue

func (n names) add(q *Queue) {
	if len(n[q.Path]) == 0 {
		n[q.Path] = []*Queue{q}
		if q.Name != "root" {
			n[q.Name] = append(n[q.Name], q)
		}
	}
}

// register comes after a queue's children, as in Hadoop: before 3.3 the last
// queue of a name is the one that is found.
func (l *loader) register(q *Queue) {
	if same := l.names[q.Name]; !l.profile.fullPaths && q.Leaf && len(same) > 0 && same[len(same)-1].Leaf {
		other := same[len(same)-1]
		f := l.refuse(rules.CapacityQueue.In(q.Path), q.Origin, "%s and %s are both leaves named %q, which needs Hadoop 3.3", other.Path, q.Path, q.Name)
		f.Related = []finding.Origin{other.Origin}
	}
	l.names.add(q)
}

// TakesPaths is false for a release that knows a queue only by its short name.
func (c *Config) TakesPaths() bool { return c.profile.fullPaths }

// Directory is the queues of one running ResourceManager: those of its
// configuration and those that it has created since.
type Directory struct {
	*Config
	// NoHints spares a caller that shows no rejection the search for a like name.
	NoHints  bool
	created  names
	children map[*Queue]int64
}

// Directory starts with the queues of the configuration.
func (c *Config) Directory() Directory {
	return Directory{Config: c, created: names{}, children: map[*Queue]int64{}}
}

// Add enters a queue that Place has made.
func (d *Directory) Add(q *Queue) {
	d.created.add(q)
	d.children[q.Parent]++
}

func (d *Directory) all(name string) []*Queue {
	if len(d.created[name]) == 0 {
		return d.names[name]
	}
	return slices.Concat(d.names[name], d.created[name])
}

// Find returns the queue that a name means to this version, or nil.
func (d *Directory) Find(name string) *Queue {
	found := d.all(name)
	switch {
	case len(found) == 0, d.profile.fullPaths && len(found) > 1:
		return nil
	case !d.profile.fullPaths && found[0].Name != name:
		return nil
	}
	return found[len(found)-1]
}

// missing says why a name means no leaf, as a clause.
func (d *Directory) missing(name string) string {
	found := d.all(name)
	switch q := d.Find(name); {
	case q != nil:
		return fmt.Sprintf("queue %q is a parent, and only a leaf takes applications", name)
	case len(found) > 1:
		return fmt.Sprintf("queue %q may mean %s or %s, so it needs its full path", name, found[0].Path, found[1].Path)
	case len(found) == 1:
		return fmt.Sprintf("Hadoop %v knows queue %q only by its short name, %q", d.cluster.Hadoop().Version, name, found[0].Name)
	}
	if d.NoHints {
		return fmt.Sprintf("there is no queue %q", name)
	}
	var leaves []string
	for _, q := range d.Queues {
		if q.Leaf && d.profile.fullPaths && strings.Contains(name, ".") {
			leaves = append(leaves, q.Path)
		} else if q.Leaf {
			leaves = append(leaves, q.Name)
		}
	}
	return fmt.Sprintf("there is no queue %q%s", name, words.Hint(name, leaves))
}

// Admits reports whether the ACLs of a queue or of an ancestor let a user
// submit. What is not known, such as the groups of a user with none, lets it in.
func (q *Queue) Admits(user string, groups []string) bool {
	admits := func(acl settings.Value[string]) bool {
		return acl.Unknown || hadoopconf.ParseACL(acl.V).Admits(user, groups)
	}
	for ; q != nil; q = q.Parent {
		if admits(q.SubmitACL) || admits(q.AdminACL) {
			return true
		}
	}
	return false
}
