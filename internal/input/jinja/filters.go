package jinja

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/nodes"

	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// These of Gonja's filters, tests and methods are used. They give the same on any host,
// and cannot be told to make a result of any size.
var (
	gonjaFilters = strings.Fields("abs capitalize float join lower max min replace sort string title trim unique upper")
	gonjaTests   = strings.Fields("!= == divisibleby eq equalto even in ne odd")
	gonjaMethods = strings.Fields("endswith join lower lstrip replace rstrip split startswith strip upper")
)

// gonja evaluates with no variables and no loader, so it can read nothing.
func gonja() *exec.Evaluator {
	return &exec.Evaluator{Config: config.New(), Environment: &exec.Environment{
		Context: exec.EmptyContext(), Filters: builtins.Filters, Tests: builtins.Tests, Methods: builtins.Methods,
	}}
}

// arguments are those of a filter, a test or a method.
type arguments struct {
	list  []Value
	named map[string]Value
}

func (r *renderer) arguments(list []nodes.Expression, named map[string]nodes.Expression) arguments {
	a := arguments{r.evalAll(list), map[string]Value{}}
	for name, n := range named {
		a.named[name] = r.eval(n)
	}
	return a
}

// get returns an argument that is given by its position or its name.
func (a arguments) get(position int, name string, unset any) Value {
	if v, ok := a.named[name]; ok {
		return v
	}
	if position < len(a.list) {
		return a.list[position]
	}
	return Value{V: unset}
}

// forGonja converts an input and its arguments, if all are known and even their
// product, as a replacement may give, is within the budget.
func (r *renderer) forGonja(in Value, a arguments) (_ *exec.Value, args *exec.VarArgs, ok bool) {
	input, ok := in.native()
	args = exec.NewVarArgs()
	for _, v := range a.list {
		native, known := v.native()
		args.Args, ok = append(args.Args, exec.AsValue(native)), ok && known
	}
	for name, v := range a.named {
		native, known := v.native()
		args.KwArgs[name], ok = exec.AsValue(native), ok && known && r.spend(in.size(r.budget)*v.size(r.budget))
	}
	return exec.AsValue(input), args, ok && r.spend(in.size(r.budget)*Value{V: a.list}.size(r.budget))
}

func (r *renderer) filtered(n *nodes.FilteredExpression) Value {
	// Gonja reads `a in b | list` as `(a in b) | list`.
	if test, ok := n.Expression.(*nodes.TestExpression); ok && test.Test.Name == "in" && n.Filters[0].Name != "ternary" {
		return Value{}
	}
	v := r.eval(n.Expression)
	for _, f := range n.Filters {
		next := r.filter(f.Name, v, r.arguments(f.Args, f.Kwargs))
		v = Value{next.V, cmp.Or(next.At, v.At)}
	}
	return v
}

func (r *renderer) filter(name string, in Value, a arguments) Value {
	name = strings.TrimPrefix(name, "ansible.builtin.")
	truth, known := in.truth()
	switch {
	case name == "default" || name == "d":
		if in.V == (Undefined{}) || known && !truth && a.get(1, "boolean", false).V == true {
			return a.get(0, "default_value", "")
		}
		return in
	case !known:
		return Value{}
	case name == "ternary" && truth:
		return a.get(0, "true_val", nil)
	case name == "ternary" && len(a.list) < 3:
		return a.get(1, "false_val", nil)
	case name == "mandatory", name == "safe":
		return in
	}
	if v, ok := r.scalarFilter(name, in, a); ok {
		return v
	}
	if v, ok := r.collectionFilter(name, in, a); ok {
		return v
	}
	if _, isDict := in.V.(Dict); isDict && (name == "join" || name == "sort") {
		in.V, _ = in.items()
	}
	input, args, ok := r.forGonja(in, a)
	if _, isDict := in.V.(Dict); !ok || isDict || in.V == (None{}) || !slices.Contains(gonjaFilters, name) {
		return Value{}
	}
	return fromGonja(gonja().ExecuteFilterByName(name, input, args), in.At)
}

var xmlEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "'", "&#39;")

// scalarFilter has those that are Ansible's own, or in which Gonja is not as Jinja is.
func (r *renderer) scalarFilter(name string, in Value, a arguments) (_ Value, ok bool) {
	text, _ := in.text()
	x, isNumber := number(in.V)
	switch {
	case !isScalar(in.V):
	case name == "bool":
		return Value{V: slices.Contains([]string{"yes", "on", "1", "true", "1.0"}, strings.ToLower(text))}, true
	case name == "int" && len(a.list)+len(a.named) == 0:
		return Value{V: wholeOf(in.V)}, true
	case name == "regex_replace":
		return r.regexReplace(text, a), true
	case name == "indent":
		if width, ok := a.get(0, "width", 4).V.(int); ok && 0 <= width && width < 100 && len(a.list)+len(a.named) <= 1 {
			return Value{V: lineStart.ReplaceAllString(text, "\n"+strings.Repeat(" ", width)+"$1")}, true
		}
	case name == "e", name == "escape":
		return Value{V: xmlEscapes.Replace(text)}, true
	case name == "comment" && a.get(0, "style", "plain").V == "xml":
		return Value{V: "<!--\n -\n - " + text + "\n -\n-->"}, true
	case name == "round" && isNumber && a.get(0, "precision", 0).V == 0:
		method, _ := a.get(1, "method", "common").V.(string)
		if _, whole := in.V.(int); whole && method == "common" {
			return in, true
		}
		if round := map[string]func(float64) float64{"common": math.RoundToEven, "floor": math.Floor, "ceil": math.Ceil}[method]; round != nil {
			return Value{V: round(x)}, true
		}
	}
	return Value{}, false
}

var (
	lineStart = lazyregexp.New(`\n(.)`)
	decimal   = lazyregexp.New(`^[-+]?\d{1,15}(\.\d*)?$`)
)

// wholeOf is Jinja's int, which gives 0 for a text such as "8g".
func wholeOf(v any) any {
	switch x := v.(type) {
	case int:
		return x
	case bool:
		return map[bool]int{true: 1}[x]
	case float64:
		return int(x)
	case string:
		if x = strings.TrimSpace(x); decimal.MatchString(x) {
			f, _ := strconv.ParseFloat(x, 64) // The pattern has checked it.
			return int(f)
		}
		// Python reads some more texts as numbers, and those are left unknown.
		if _, err := strconv.ParseFloat(strings.ReplaceAll(x, "_", ""), 64); err == nil {
			return nil
		}
	}
	return 0
}

// maxSearched bounds the length of a text times the matches that regex_replace finds in it.
const maxSearched = 256 << 10

// regexReplace is unknown if it has a backslash, which Ansible reads one way in
// a variable and another in a template, or a pattern that can match nothing at all.
func (r *renderer) regexReplace(text string, a arguments) Value {
	pattern, isText := a.get(0, "pattern", nil).V.(string)
	replacement, isTextToo := a.get(1, "replacement", "").V.(string)
	compiled, err := regexp.Compile(pattern)
	plain := !strings.Contains(pattern+replacement, `\`) && len(a.list) <= 2 && len(a.named) == 0
	if err != nil || !isText || !isTextToo || !plain || compiled.MatchString("") || len(text)*len(replacement) > maxWork {
		return Value{}
	}
	// The search for each match of a pattern that is no plain text may go through all the rest.
	if _, literal := compiled.LiteralPrefix(); !literal && text != "" {
		most := 1 + maxSearched/len(text)
		if !r.spend(len(text) * len(pattern)) {
			return Value{}
		}
		matches := len(compiled.FindAllStringIndex(text, most+1))
		if !r.spend(len(text)*matches) || matches > most {
			return Value{}
		}
	}
	return Value{V: compiled.ReplaceAllLiteralString(text, replacement)}
}

// collectionFilter has those that keep each item's place, and work though some are unknown.
func (r *renderer) collectionFilter(name string, in Value, a arguments) (_ Value, ok bool) {
	items, ok := in.items()
	dict, isDict := in.V.(Dict)
	switch {
	case !ok:
		return Value{}, false
	case name == "length", name == "count":
		return Value{V: len(items)}, true
	case name == "list":
		return Value{V: items}, true
	case name == "first":
		return member(Value{V: items}, 0), true
	case name == "last":
		return member(Value{V: items}, -1), true
	case name == "reverse" && !isDict:
		reversed := slices.Clone(items)
		slices.Reverse(reversed)
		return Value{V: reversed}, true
	case name == "sum" && len(a.list) == 0 && a.named["start"].V == nil:
		total := Value{V: 0}
		for _, item := range items {
			if len(a.named) > 0 {
				item = r.mapItem(item, a)
			}
			total = Value{arithmetic("+", total.V, item.V), cmp.Or(total.At, item.At)}
		}
		return total, true
	case slices.Contains([]string{"select", "reject", "selectattr", "rejectattr"}, name):
		return r.selected(name, items, a.list), true
	case name == "map":
		return Value{V: mapped(items, func(item Value) Value { return r.mapItem(item, a) })}, true
	case name == "combine" && isDict:
		return combine(dict, a), true
	case !isDict || len(a.list)+len(a.named) > 0:
	case name == "dict2items":
		return Value{V: mapped(dict, func(e Entry) Value {
			return Value{Dict{{Value{V: "key"}, e.Key}, {Value{V: "value"}, e.Value}}, e.Key.At}
		})}, true
	case name == "dictsort":
		return Value{V: mapped(slices.SortedStableFunc(slices.Values(dict), func(a, b Entry) int {
			x, _ := a.Key.text()
			y, _ := b.Key.text()
			return cmp.Compare(strings.ToLower(x), strings.ToLower(y))
		}), pair)}, true
	}
	return Value{}, false
}

func mapped[T any](items []T, f func(T) Value) []Value {
	out := make([]Value, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func pair(e Entry) Value { return Value{[]Value{e.Key, e.Value}, e.Key.At} }

func (r *renderer) mapItem(item Value, a arguments) Value {
	if path, ok := a.named["attribute"].V.(string); ok && len(a.named) == 1 {
		for key := range strings.SplitSeq(path, ".") {
			item = member(item, key)
		}
		return item
	}
	if name, ok := a.get(0, "", nil).V.(string); ok {
		return r.filter(name, item, arguments{a.list[1:], a.named})
	}
	return Value{}
}

// selected runs select, reject, selectattr or rejectattr.
func (r *renderer) selected(filter string, items, args []Value) Value {
	subjects := items
	if strings.HasSuffix(filter, "attr") && len(args) > 0 {
		byAttribute := arguments{named: map[string]Value{"attribute": args[0]}}
		subjects, args = mapped(items, func(item Value) Value { return r.mapItem(item, byAttribute) }), args[1:]
	}
	kept := []Value{}
	for i, subject := range subjects {
		if len(args) > 0 {
			test, _ := args[0].V.(string)
			subject = r.test(test, subject, args[1:])
		}
		passes, known := subject.truth()
		if !known {
			return Value{}
		}
		if passes == strings.HasPrefix(filter, "select") {
			kept = append(kept, items[i])
		}
	}
	return Value{V: kept}
}

func combine(dict Dict, a arguments) Value {
	if _, mergesLists := a.named["list_merge"]; mergesLists {
		return Value{}
	}
	for _, v := range a.list {
		over, ok := v.V.(Dict)
		if !ok {
			return Value{}
		}
		dict = dict.With(over, a.named["recursive"].V == true)
	}
	return Value{V: dict}
}

func (r *renderer) test(name string, in Value, list []Value) Value {
	_, isDict := in.V.(Dict)
	_, isList := in.V.([]Value)
	_, isText := in.V.(string)
	_, isBool := in.V.(bool)
	_, isNumber := number(in.V)
	switch {
	case in.V == nil:
		return Value{}
	case name == "defined", name == "undefined":
		return Value{V: (in.V == Undefined{}) == (name == "undefined")}
	case name == "none":
		return Value{V: in.V == None{}}
	case name == "mapping":
		return Value{V: isDict}
	case name == "string":
		return Value{V: isText}
	case name == "boolean":
		return Value{V: isBool}
	case name == "number":
		return Value{V: isNumber || isBool}
	case (name == "iterable" || name == "sequence") && in.V != Undefined{}:
		return Value{V: isDict || isList || isText}
	case name == "in" && len(list) == 1:
		if keys, ok := list[0].items(); ok {
			list = []Value{{V: keys}}
		}
	case slices.Contains([]string{"<", "<=", ">", ">="}, name) && len(list) == 1:
		return Value{V: arithmetic(name, in.V, list[0].V)}
	}
	input, args, ok := r.forGonja(in, arguments{list: list})
	if !ok || !slices.Contains(gonjaTests, name) {
		return Value{}
	}
	return fromGonja(gonja().ExecuteTestByName(name, input, args), in.At)
}

// function gives the result of one of Jinja's own. Any other, such as lookup, is unknown.
func (r *renderer) function(name string, a arguments) Value {
	switch {
	case name == "namespace" && len(a.list) == 0:
		return Value{V: &namespace{a.named}}
	case name == "range" && len(a.list) == 1:
		return r.function(name, arguments{list: []Value{{V: 0}, a.list[0]}})
	case name == "range" && len(a.list) == 2:
		from, fromWhole := a.list[0].V.(int)
		to, toWhole := a.list[1].V.(int)
		numbers := []Value{}
		for i := from; i < to && r.spend(valueCost); i++ {
			numbers = append(numbers, Value{V: i})
		}
		if fromWhole && toWhole {
			return Value{V: numbers}
		}
	}
	return Value{}
}

// call gives the result of a macro, a function or a method.
func (r *renderer) call(n *nodes.Call) Value {
	if m, ok := r.eval(n.Func).V.(*macro); ok {
		return r.captured(func(inner *renderer) { inner.play(m, n) })
	}
	if name, ok := n.Func.(*nodes.Name); ok {
		return r.function(name.Name.Val, r.arguments(n.Args, n.Kwargs))
	}
	method, ok := n.Func.(*nodes.GetAttribute)
	if !ok {
		return Value{}
	}
	of, a := r.eval(method.Node), r.arguments(n.Args, n.Kwargs)
	if slices.Contains([]string{"append", "extend", "update", "insert", "pop", "remove", "setdefault", "sort", "reverse", "clear"}, method.Attribute) {
		r.forget(method.Node)
		return Value{}
	}
	if dict, isDict := of.V.(Dict); isDict {
		return Value{dictMethod(dict, method.Attribute, a).V, of.At}
	}
	text, isText := of.V.(string)
	input, args, ok := r.forGonja(of, a)
	if !ok || !isText || !slices.Contains(gonjaMethods, method.Attribute) {
		return Value{}
	}
	f, ok := builtins.Methods.Str.Get(method.Attribute)
	if !ok {
		return Value{}
	}
	result, err := f(text, input, args)
	if err != nil {
		return Value{}
	}
	return fromGonja(exec.AsValue(result), of.At)
}

// forget makes unknown the variable that a method changes.
func (r *renderer) forget(n nodes.Node) {
	switch n := n.(type) {
	case *nodes.Name:
		r.change(n.Name.Val)
	case *nodes.GetAttribute:
		r.forget(n.Node)
	case *nodes.GetItem:
		r.forget(n.Node)
	}
}

func (r *renderer) change(name string) {
	if !r.changed[name] {
		r.changed[name] = true
		for other := range r.shares[name] {
			r.change(other)
		}
	}
}

// share notes that some names may stand for a list or a mapping that an expression names too.
func (r *renderer) share(names []string, expression string) {
	for _, other := range word.FindAllString(expression, -1) {
		for _, name := range names {
			for _, pair := range [][2]string{{name, other}, {other, name}} {
				if r.shares[pair[0]] == nil {
					r.shares[pair[0]] = map[string]bool{}
				}
				if !r.spend(1) || !r.shares[pair[0]][pair[1]] && !r.spend(valueCost) {
					return
				}
				r.shares[pair[0]][pair[1]] = true
			}
		}
	}
}

func dictMethod(dict Dict, name string, a arguments) Value {
	switch key := a.get(0, "", nil).V; {
	case name == "items", name == "iteritems": // The second is Python 2's.
		return Value{V: mapped(dict, pair)}
	case name == "keys":
		return Value{V: mapped(dict, func(e Entry) Value { return e.Key })}
	case name == "values":
		return Value{V: mapped(dict, func(e Entry) Value { return e.Value })}
	case name == "get" && isScalar(key):
		if v, ok := dict.Get(key); ok {
			return v
		}
		return a.get(1, "", None{})
	}
	return Value{}
}
