package fairconf

import (
	"fmt"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

const defaultQueue = "root.default"

// buildTree makes the queues that a ResourceManager has once it has started.
func (l *loader) buildTree() {
	l.Root = l.newQueue(nil, "root", false)
	l.byPath["root"] = l.Root
	if l.profile.presetDefault {
		l.presetDefault()
	}
	for _, declared := range l.order {
		path := underRoot(declared)
		parent := l.byPath[words.BeforeLastDot(path)]
		// Hadoop makes the children of a preset root.default only on demand.
		if l.byPath[path] != nil || parent == nil || l.profile.presetDefault && parent.Path == defaultQueue {
			continue
		}
		q := l.newQueue(parent, path, !l.declared[declared].parent)
		q.listedAs = declared
		if why := l.unsuitable(q); why != "" {
			l.ignore(policyOrigin(q), "%s, so Hadoop does not create the queue and rejects its applications", why)
			continue
		}
		l.adopt(q)
	}
}

func (l *loader) adopt(q *Queue) {
	q.Parent.Children = append(q.Parent.Children, q)
	l.byPath[q.Path] = q
}

// presetDefault makes root.default, which is there before the file is read. If
// the file's policies for it and root do not go together, neither is applied.
func (l *loader) presetDefault() {
	d := l.declared[defaultQueue]
	q := l.newQueue(l.Root, defaultQueue, d == nil || !d.parent)
	if why := l.unsuitable(q); why != "" {
		l.ignore(policyOrigin(q), "%s, so Hadoop leaves both with the policy fair", why)
		l.Root.Policy = Value[Policy]{V: Fair, Origin: l.unset}
		q.Policy = l.Root.Policy
	}
	l.adopt(q)
}

func policyOrigin(q *Queue) finding.Origin {
	if q.Parent.Policy.V == FIFO {
		return q.Parent.Policy.Origin
	}
	return q.Policy.Origin
}

// unsuitable says why a queue's policy keeps it from being made, or gives "".
func (c *Config) unsuitable(q *Queue) string {
	switch {
	case !c.profile.checksPolicies:
	case q.Parent.Policy.V == FIFO:
		return fmt.Sprintf("%s is under %s, whose policy fifo is only for leaves", q.Path, q.Parent.Path)
	case q.Policy.V == FIFO && !q.Leaf:
		return fmt.Sprintf("the parent %s has the policy fifo, which is only for leaves", q.Path)
	case q.Policy.V == DRF && q.Parent.Policy.V == Fair:
		return fmt.Sprintf("%s has the policy drf, which may not be under %s's fair", q.Path, q.Parent.Path)
	}
	return ""
}

// own is a queue's own value if it has one.
func own[T any](declared, otherwise settings.Value[T]) settings.Value[T] {
	if declared.Set {
		return declared
	}
	return otherwise
}

// Undeclared is the queue that would be made on demand under a parent.
func (c *Config) Undeclared(parent *Queue, name string, leaf bool) *Queue {
	return c.newQueue(parent, parent.Path+"."+name, leaf)
}

// newQueue works out the values in force for a queue, declared or not.
func (c *Config) newQueue(parent *Queue, path string, leaf bool) *Queue {
	q := c.defaults
	q.Path, q.Parent, q.Leaf = path, parent, leaf
	q.Weight.Key, q.Min.Key = settings.Weight.KeyOf(path), settings.MinResources.KeyOf(path)
	q.Submit.Origin, q.Administer.Origin = q.Origin, q.Origin
	if parent == nil {
		q.Submit.V.Everyone, q.Administer.V.Everyone = true, true
	} else {
		q.MaxContainer, q.Preemptable = parent.MaxContainer, parent.Preemptable
		q.MinShareTimeout, q.FairShareTimeout = parent.MinShareTimeout, parent.FairShareTimeout
		q.FairShareThreshold = parent.FairShareThreshold
	}
	if d := c.declared[path]; d != nil {
		q.declare(&d.Queue)
		q.listedAs = path
	} else if parent != nil {
		q.Max = own(parent.MaxChild, q.Max)
	}
	if !leaf && q.Policy.V == FIFO && !c.profile.checksPolicies {
		// The parent keeps the policy with which it was made.
		q.Policy = c.defaults.Policy
		if parent == nil || q.Policy.V == FIFO {
			q.Policy = Value[Policy]{V: Fair, Origin: c.defaults.Origin}
		}
	}
	return &q
}

func (q *Queue) declare(d *Queue) {
	q.Declared, q.Origin = true, d.Origin
	q.Weight, q.Policy = own(d.Weight, q.Weight), own(d.Policy, q.Policy)
	q.Min, q.Max, q.MaxChild = own(d.Min, q.Min), own(d.Max, q.Max), d.MaxChild
	q.MaxContainer = own(d.MaxContainer, q.MaxContainer)
	q.MaxApps, q.AMShare = own(d.MaxApps, q.MaxApps), own(d.AMShare, q.AMShare)
	q.Submit, q.Administer = own(d.Submit, q.Submit), own(d.Administer, q.Administer)
	q.MinShareTimeout = own(d.MinShareTimeout, q.MinShareTimeout)
	q.FairShareTimeout = own(d.FairShareTimeout, q.FairShareTimeout)
	q.FairShareThreshold = own(d.FairShareThreshold, q.FairShareThreshold)
	q.Reservable = d.Reservable
	if q.Preemptable.V {
		q.Preemptable = own(d.Preemptable, q.Preemptable)
	}
}

func underRoot(name string) string {
	if name == "root" || strings.HasPrefix(name, "root.") {
		return name
	}
	return "root." + name
}
