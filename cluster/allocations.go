package cluster

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
)

const fairPrefix = "fair."

// Element is one element of the Fair Scheduler's allocation file. Copies of a
// Cluster share their elements: do not modify them.
type Element struct {
	Name string
	// Text is the element's own text, trimmed.
	Text     string
	Attrs    map[string]string
	Children []*Element
	Origin   finding.Origin
	// Unknown is true when Text or an attribute holds template text.
	Unknown bool
}

// Allocations returns the root of the Fair Scheduler's allocation file, or
// nil if there is none or it is unreadable.
func (c *Cluster) Allocations() *Element { return c.allocations }

// step selects a child by its element name and, if given, its name attribute.
type step struct{ element, name string }

func (s step) matches(e *Element) bool {
	sameKind := e.Name == s.element || s.element == "queue" && e.Name == "pool"
	return sameKind && (s.name == "" || strings.TrimSpace(e.Attrs["name"]) == s.name)
}

// validFairKey reports whether a key, less its prefix, has one of the three
// shapes that Change lists.
func validFairKey(path string) bool {
	parts := strings.Split(path, ".")
	switch {
	case slices.Contains(parts, ""):
		return false
	case parts[0] == "root":
		return len(parts) >= 2
	case parts[0] == "user":
		return len(parts) >= 3
	}
	return len(parts) == 1
}

func changeAllocations(root *Element, path, value string) *Element {
	if root == nil {
		root = &Element{Name: "allocations", Origin: changeOrigin}
	}
	parts := strings.Split(path, ".")
	owner, field := parts[:len(parts)-1], parts[len(parts)-1]
	var steps []step
	switch {
	case len(owner) >= 2 && owner[0] == "user":
		steps = append(steps, step{"user", strings.Join(owner[1:], ".")})
	case len(owner) > 0:
		if owner[0] == "root" {
			owner = owner[1:]
		}
		// A file may leave root out, unless root itself has a setting.
		if len(owner) == 0 {
			root = withExplicitRoot(root)
		}
		if top := (step{"queue", "root"}); slices.ContainsFunc(root.Children, top.matches) {
			steps = append(steps, top)
		}
		for _, name := range owner {
			steps = append(steps, step{"queue", name})
		}
	}
	return changeElement(root, steps, field, value)
}

// withExplicitRoot moves top-level queues into a <queue name="root">, since
// Hadoop refuses queues beside it.
func withExplicitRoot(file *Element) *Element {
	if slices.ContainsFunc(file.Children, step{"queue", "root"}.matches) {
		return file
	}
	next := *file
	next.Children = nil
	root := &Element{Name: "queue", Attrs: map[string]string{"name": "root"}, Origin: changeOrigin}
	for _, child := range file.Children {
		if (step{element: "queue"}).matches(child) {
			root.Children = append(root.Children, child)
		} else {
			next.Children = append(next.Children, child)
		}
	}
	next.Children = append(next.Children, root)
	return &next
}

// changeElement copies only the elements on the way to the field.
func changeElement(e *Element, steps []step, field, value string) *Element {
	next := *e
	next.Children = slices.Clone(e.Children)
	if len(steps) > 0 {
		found := false
		for i, child := range next.Children {
			if steps[0].matches(child) {
				next.Children[i], found = changeElement(child, steps[1:], field, value), true
			}
		}
		if !found && value != "" {
			child := &Element{Name: steps[0].element, Attrs: map[string]string{"name": steps[0].name}, Origin: changeOrigin}
			next.Children = append(next.Children, changeElement(child, steps[1:], field, value))
		}
		return &next
	}
	if field == "type" && e.Attrs["name"] != "" {
		next.Attrs = map[string]string{"name": e.Attrs["name"], "type": value}
		return &next
	}
	next.Children = slices.DeleteFunc(next.Children, step{element: field}.matches)
	if value != "" {
		next.Children = append(next.Children, &Element{Name: field, Text: strings.TrimSpace(value), Origin: changeOrigin})
	}
	return &next
}
