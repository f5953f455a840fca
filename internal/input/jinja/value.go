// Package jinja renders a template as Ansible does, as far as that can be known
// without running anything. Gonja parses the expressions, and has the filters,
// tests and methods. This package walks the template itself, since it must go on
// past what is unknown, and keep the place from which each value came.
package jinja

import (
	"slices"

	"github.com/nikolalohinski/gonja/v2/exec"

	"github.com/yarndoc/yarndoc/finding"
)

// Value is a value of a template. The zero value is unknown.
type Value struct {
	// V is a string, int, float64, bool, None, Undefined, Lazy, []Value or Dict,
	// or a macro or a namespace that a template has made.
	V any
	// At is where it is written, if it is written anywhere.
	At finding.Origin
}

type (
	// None is Python's.
	None struct{}
	// Undefined is what a name stands for if nothing can define it.
	Undefined struct{}
	// Lazy is a variable's text that is itself a template.
	Lazy string
	// Dict is a mapping, in the order in which it is written.
	Dict []Entry
)

// namespace has names that a loop can set for good, or those of an imported template.
type namespace struct{ members map[string]Value }

// Entry is one key of a Dict.
type Entry struct{ Key, Value Value }

// Get returns the value of a key.
func (d Dict) Get(key any) (Value, bool) {
	if i := d.index(key); i >= 0 {
		return d[i].Value, true
	}
	return Value{V: Undefined{}}, false
}

func (d Dict) index(key any) int {
	return slices.IndexFunc(d, func(e Entry) bool { return isScalar(key) && e.Key.V == key })
}

func isScalar(v any) bool {
	switch v.(type) {
	case string, int, float64, bool, None:
		return true
	}
	return false
}

// With returns d with the entries of another laid over it.
func (d Dict) With(over Dict, recursive bool) Dict {
	d = slices.Clone(d)
	places := map[any]int{}
	for i, e := range slices.Backward(d) {
		if isScalar(e.Key.V) {
			places[e.Key.V] = i
		}
	}
	for _, e := range over {
		if !isScalar(e.Key.V) {
			d = append(d, e)
			continue
		}
		i, known := places[e.Key.V]
		if !known {
			places[e.Key.V], d = len(d), append(d, e)
			continue
		}
		under, underIsDict := d[i].Value.V.(Dict)
		if inner, isDict := e.Value.V.(Dict); recursive && isDict && underIsDict {
			e.Value.V = under.With(inner, true)
		} else if recursive && isDict && d[i].Value.V == nil {
			e.Value.V = nil
		}
		d[i] = e
	}
	return d
}

// truth is Python's.
func (v Value) truth() (truth, known bool) {
	switch x := v.V.(type) {
	case nil, Undefined:
		return false, false
	case []Value:
		return len(x) > 0, true
	case Dict:
		return len(x) > 0, true
	}
	return v.V != false && v.V != 0 && v.V != 0.0 && v.V != "" && v.V != None{}, true
}

// text is what {{ }} prints.
func (v Value) text() (text string, known bool) {
	list, isList := v.V.([]Value)
	if !isList && !isScalar(v.V) || slices.ContainsFunc(list, func(item Value) bool { return !isScalar(item.V) }) {
		return "", false
	}
	native, known := v.native()
	return exec.AsValue(native).String(), known
}

// items are what a loop goes through.
func (v Value) items() (items []Value, known bool) {
	switch x := v.V.(type) {
	case []Value:
		return x, true
	case Dict:
		for _, e := range x {
			items = append(items, e.Key)
		}
		return items, true
	}
	return nil, false
}

// native converts a value for Gonja, if all of it is known.
func (v Value) native() (native any, known bool) {
	switch x := v.V.(type) {
	case None:
		return nil, true
	case []Value:
		list := make([]any, len(x))
		for i, item := range x {
			list[i], known = item.native()
			if !known {
				return nil, false
			}
		}
		return list, true
	case Dict:
		dict := map[string]any{}
		for _, e := range x {
			key, isText := e.Key.V.(string)
			dict[key], known = e.Value.native()
			if !known || !isText {
				return nil, false
			}
		}
		return dict, true
	}
	return v.V, isScalar(v.V)
}

// size is the number of values and bytes in v, or a little more than most.
func (v Value) size(most int) int {
	n := 1
	switch x := v.V.(type) {
	case string:
		n += len(x)
	case []Value:
		for i := 0; i < len(x) && n <= most; i++ {
			n += x[i].size(most - n)
		}
	case Dict:
		for i := 0; i < len(x) && n <= most; i++ {
			n += x[i].Value.size(most - n)
		}
	}
	return n
}

// fromGonja converts a result, all of which is placed where its input was.
func fromGonja(g *exec.Value, at finding.Origin) Value {
	if inner, wrapped := g.Interface().(*exec.Value); wrapped {
		g = inner
	}
	v := Value{At: at}
	switch {
	case g.IsError(), g.IsNil():
		// Gonja gives nil for what is undefined, too.
	case g.IsString():
		v.V = g.String()
	case g.IsBool():
		v.V = g.Bool()
	case g.IsInteger():
		v.V = g.Integer()
	case g.IsFloat():
		v.V = g.Float()
	case g.IsDict():
		dict := Dict{}
		g.IterateOrder(func(_, _ int, key, value *exec.Value) bool {
			dict = append(dict, Entry{fromGonja(key, at), fromGonja(value, at)})
			return true
		}, func() {}, false, true, true)
		v.V = dict
	case g.IsList():
		list := []Value{}
		for i := range g.Len() {
			list = append(list, fromGonja(g.Index(i), at))
		}
		v.V = list
	}
	return v
}
