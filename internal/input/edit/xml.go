package edit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/input/source"
)

// field returns a property's name or value, which may be an element or an attribute.
func field(property *source.Element, name string) string {
	if child := property.Child(name); child != nil {
		return strings.TrimSpace(child.Text)
	}
	return strings.TrimSpace(property.Attr(name))
}

func setField(f *File, property *source.Element, name, text string) splice {
	if child := property.Child(name); child != nil {
		return setText(f, child, text)
	}
	if attr := property.Attribute(name); attr != nil {
		return splice{attr.Inner, escapeAttr(text)}
	}
	return appendTo(f, property, node{name: name, text: text})
}

func escapeAttr(s string) string {
	return strings.NewReplacer(`"`, "&quot;", "'", "&apos;").Replace(escape(s))
}

// setText keeps the white space and the comments around an element's text,
// unless the white space is all that there is to change.
func setText(f *File, e *source.Element, text string) splice {
	if e.SelfClosing() {
		return opened(f, e, escape(text))
	}
	inner, old := f.Slice(e.Inner), strings.TrimSpace(e.Text)
	if strings.TrimSpace(inner) == escape(text) {
		return splice{e.Inner, escape(text)}
	}
	if i := strings.Index(inner, old); old != "" && strings.Count(inner, old) == 1 && !inCDATA(inner[:i]) && !strings.Contains(inner, "&") {
		return splice{source.Span{Start: e.Inner.Start + i, End: e.Inner.Start + i + len(old)}, escape(text)}
	}
	if old == "" && strings.TrimSpace(inner) != "" {
		return splice{source.Span{Start: e.Inner.Start, End: e.Inner.Start}, escape(text)}
	}
	return splice{e.Inner, escape(text)}
}

func enclosing(f *File, offset int, name string) *source.Element {
	e := f.ElementAt(offset)
	for e != nil && e.Name != name {
		e = e.Parent
	}
	return e
}

// changeProperty renames or removes the property at the job's place.
func (j job) changeProperty(f *File) (splice, error) {
	own := enclosing(f, j.offset, "property")
	if own == nil || own.Parent == nil || field(own, "name") != j.Key {
		return splice{}, fmt.Errorf("line %d does not set %s in so many words", j.At.Line, j.Key)
	}
	if j.Op == finding.OpRename {
		for _, name := range append([]string{j.New}, j.rivals...) {
			for _, p := range f.propertiesNamed(own.Parent, name) {
				if j.clashes(name, field(p, "value"), field(own, "value")) {
					return splice{}, nil
				}
			}
		}
	}
	if j.Op == finding.OpRemove || len(f.propertiesNamed(own.Parent, j.New)) > 0 {
		return removal(f, own.Outer), nil
	}
	return setField(f, own, "name", j.New), nil
}

// beforeConfiguration are the elements that Oozie's action schemas put ahead
// of <configuration>.
var beforeConfiguration = []string{
	"job-tracker", "resource-manager", "name-node", "prepare", "streaming", "pipes", "launcher", "job-xml",
	"git-uri", "branch", "key-path", "destination-uri", "app-path", "propagate-configuration",
}

func (j job) setProperty(f *File) (splice, error) {
	property := node{name: "property", children: []node{{name: "name", text: j.Key}, {name: "value", text: j.New}}}
	conf := enclosing(f, j.offset, "configuration")
	if action := enclosing(f, j.offset, "action"); conf == nil && action != nil && len(action.Children) > 0 {
		body := action.Children[0]
		conf = body.Child("configuration")
		if conf == nil {
			var after *source.Element
			for _, child := range body.Children {
				if slices.Contains(beforeConfiguration, child.Name) {
					after = child
				}
			}
			return insert(f, body, after, node{name: "configuration", children: []node{property}}), nil
		}
	} else if conf == nil {
		conf = f.Root()
	}
	if conf.Name != "configuration" {
		return splice{}, errors.New("it has no <configuration> for " + j.Key)
	}
	if all := f.propertiesNamed(conf, j.Key); len(all) > 0 {
		return setField(f, all[len(all)-1], "value", j.New), nil
	}
	return appendTo(f, conf, property), nil
}

// setAllocation sets an element of the Fair Scheduler's file, and adds the
// queues or the user that lead to it.
func (j job) setAllocation(f *File) (splice, error) {
	path, ok := strings.CutPrefix(j.Key, hadoopconf.AllocationPrefix)
	if !ok {
		return splice{}, errors.New("an allocation file has no setting " + j.Key)
	}
	owners := strings.Split(path, ".")
	owners, name := owners[:len(owners)-1], owners[len(owners)-1]
	at, tag := f.Root(), "queue"
	switch {
	case len(owners) > 1 && owners[0] == "user":
		owners, tag = []string{strings.Join(owners[1:], ".")}, "user"
	case len(owners) > 0 && named(at, tag, "root") == nil:
		owners = owners[1:]
		if len(owners) == 0 {
			return splice{}, errors.New("it has no queue named root")
		}
	}
	for ; len(owners) > 0 && named(at, tag, owners[0]) != nil; owners = owners[1:] {
		at = named(at, tag, owners[0])
	}
	if existing := at.All(name); len(owners) == 0 && len(existing) > 0 {
		return setText(f, existing[len(existing)-1], j.New), nil
	}
	n := node{name: name, text: j.New}
	for _, owner := range slices.Backward(owners) {
		n = node{name: tag, attrs: ` name="` + escapeAttr(owner) + `"`, children: []node{n}}
	}
	// A new queue goes beside its like.
	if like := at.All(n.name); len(like) > 0 {
		return insert(f, at, like[len(like)-1], n), nil
	}
	return appendTo(f, at, n), nil
}

func named(parent *source.Element, tag, name string) *source.Element {
	for _, e := range slices.Backward(parent.Children) {
		if (e.Name == tag || tag == "queue" && e.Name == "pool") && strings.TrimSpace(e.Attr("name")) == name {
			return e
		}
	}
	return nil
}
