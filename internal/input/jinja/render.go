package jinja

import (
	"cmp"
	"maps"
	"strings"

	"github.com/nikolalohinski/gonja/v2/nodes"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// What is unknown is written as a template's marks, which the readers of
// Hadoop's files take for placeholders.
const (
	unknownValue = "{{ unknown }}"
	unknownStart = "{% if unknown %}"
	unknownEnd   = "{% endif %}"
	unknownText  = "{% include unknown %}"
)

// maxWork bounds the values and bytes that one rendering handles.
const maxWork = 16 << 20

// Rendering is a template's result.
type Rendering struct {
	*source.File
	// Whole is false if it has marks for what is unknown.
	Whole bool
	// Sources are the files whose values it shows.
	Sources map[string]bool
}

// Context is what a template can ask for.
type Context struct {
	Variable func(name string) Value
	// Template finds one that is included or imported, or gives nil.
	Template func(name string) *source.File
}

// Render renders a template. Its error is a *source.Error.
func Render(f *source.File, c Context) (Rendering, error) {
	body, err := parse(f)
	if err != nil {
		return Rendering{}, err
	}
	r := &renderer{
		run: &run{
			Context: c, budget: maxWork, resolved: map[string]Value{}, parsed: map[string]*nodes.Output{},
			changed: map[string]bool{}, shares: map[string]map[string]bool{}, sources: map[string]bool{},
		},
		file: f, out: &output{}, locals: map[string]Value{},
	}
	r.all(body)
	if r.fault != nil {
		return Rendering{}, r.fault
	}
	if r.budget < 0 {
		return Rendering{}, &source.Error{Origin: f.Origin(0), Cause: "rendering it is past yarndoc's limit of 16 MiB", Unsupported: true}
	}
	return Rendering{r.out.File(f.Path), !r.out.unknown, r.sources}, nil
}

// run is what a template shares with the variables that it renders.
type run struct {
	Context
	// fault is that of a template that was included.
	fault    error
	resolved map[string]Value
	// changed are the variables that a method such as append has changed.
	changed map[string]bool
	// shares has the names that change with each name.
	shares  map[string]map[string]bool
	parsed  map[string]*nodes.Output
	sources map[string]bool
	budget  int
}

func (r *run) spend(work int) bool {
	r.budget -= work
	return r.budget >= 0
}

type output struct {
	source.Builder
	unknown bool
}

type renderer struct {
	*run
	file   *source.File
	out    *output
	locals map[string]Value
	// doubtful is true inside a condition that is unknown.
	doubtful bool
	// blind is true in a template that was imported without the variables.
	blind bool
	// depth counts the macros and templates that this one lies in.
	depth int
	// at is the place of the statement that is being run.
	at finding.Origin
}

func (r *renderer) lookUp(name string) Value {
	if r.changed[name] {
		return Value{}
	}
	if v, ok := r.locals[name]; ok {
		return v
	}
	if r.blind {
		return Value{}
	}
	if _, ok := r.resolved[name]; !ok {
		r.resolved[name] = Value{} // A variable that needs itself is unknown.
		r.resolved[name] = r.resolve(r.Variable(name))
	}
	return r.resolved[name]
}

// resolve renders the templates in a variable's value.
func (r *run) resolve(v Value) Value {
	if !r.spend(1) {
		return Value{}
	}
	switch x := v.V.(type) {
	case []Value:
		v.V = mapped(x, r.resolve)
	case Dict:
		dict := make(Dict, len(x))
		for i, e := range x {
			dict[i] = Entry{e.Key, r.resolve(e.Value)}
		}
		v.V = dict
	case Lazy:
		return r.resolveText(source.Value{Text: string(x), At: v.At}.File(), v.At)
	}
	return v
}

var loneName = lazyregexp.New(`^\s*\w+\s*$`)

func (r *run) resolveText(f *source.File, at finding.Origin) Value {
	body, err := parse(f)
	if err != nil {
		return Value{At: at}
	}
	inner := &renderer{run: r, file: f, out: &output{}, locals: map[string]Value{}}
	if len(body) == 3 && body[1].tag == "{{" && f.Slice(body[1].span) == f.Text {
		v := inner.evaluate(body[1].args)
		// Ansible makes a text of a number, unless the expression only names another variable.
		if _, isNumber := number(v.V); isNumber && !loneName.MatchString(body[1].args) {
			v.V, _ = v.text()
			v.At = at
		}
		if v.V == (Undefined{}) {
			v.V = nil
		}
		return Value{v.V, cmp.Or(v.At, at)}
	}
	inner.all(body)
	text := inner.out.File("").Text
	// Ansible would read a text that looks like a list or a mapping as one.
	if inner.out.unknown || strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		return Value{At: at}
	}
	return Value{text, at}
}

func (r *renderer) all(body []*node) {
	for _, n := range body {
		if !r.spend(1 + n.span.End - n.span.Start) {
			return
		}
		if n.tag != "" {
			r.at = r.file.Origin(n.span.Start)
		}
		switch n.tag {
		case "":
			r.out.Copy(r.file, n.span)
		case "{{":
			r.print(n)
		case "if":
			r.choose(n)
		case "for":
			r.loop(n)
		case "set":
			r.set(n)
		case "do":
			r.evaluate(n.args)
		case "macro":
			r.define(n)
		case "include":
			r.include(n)
		case "import", "from":
			r.importFrom(n)
		case "with":
			r.with(n)
		case "filter":
			r.show(n, r.filterBody(n, n.args))
		case "block":
			r.all(n.body)
		default:
			r.mark(n, unknownText)
		}
	}
}

func (r *renderer) mark(n *node, text string) {
	r.out.unknown = true
	r.out.AddAt(text, r.file.Origin(n.span.Start))
}

func (r *renderer) print(n *node) {
	if !r.expand(n.args) {
		r.show(n, r.evaluate(n.args))
	}
}

func (r *renderer) show(n *node, v Value) {
	text, known := v.text()
	if !known {
		r.mark(n, unknownValue)
		return
	}
	if v.At.File != "" {
		r.sources[v.At.File] = true
	}
	r.spend(len(text))
	r.out.AddAt(text, cmp.Or(v.At, r.file.Origin(n.span.Start)))
}

func (r *renderer) choose(n *node) {
	for ; n != nil; n = n.next {
		truth, known := true, true
		if n.tag != "else" {
			truth, known = r.evaluate(n.args).truth()
		}
		if !known {
			r.doubt(n)
			return
		}
		if truth {
			r.all(n.body)
			return
		}
	}
}

// doubt renders every clause from n on, as what may or may not be there.
func (r *renderer) doubt(n *node) {
	inner := *r
	inner.doubtful = true
	r.mark(n, unknownStart)
	for clause := n; clause != nil; clause = clause.next {
		inner.all(clause.body)
	}
	r.mark(n, unknownEnd)
}

var (
	loopHead = lazyregexp.New(`(?s)^\(?([\w\s,]+?)\)?\s+in\s+(.+?)(?:\s+if\s+(.+))?$`)
	word     = lazyregexp.New(`\w+`)
)

// localCost is the work of copying one name into a scope.
const localCost = 4

// scope returns a renderer for one turn of a loop, in which names stand for an item.
func (r *renderer) scope(names []string, item Value) *renderer {
	inner := *r
	inner.locals = maps.Clone(r.locals)
	r.spend(localCost * len(r.locals))
	for i, name := range names {
		inner.locals[name] = item
		if len(names) > 1 {
			inner.locals[name] = member(item, i)
		}
	}
	return &inner
}

func (r *renderer) loop(n *node) {
	head := loopHead.FindStringSubmatch(n.args)
	if head == nil {
		r.mark(n, unknownText)
		return
	}
	names := word.FindAllString(head[1], -1)
	r.share(names, head[2])
	all, known := r.evaluate(head[2]).items()
	var items []Value
	for _, item := range all {
		if !r.spend(len(names)) {
			return
		}
		kept, sure := r.scope(names, item).evaluate(cmp.Or(head[3], "true")).truth()
		known = known && sure
		if kept {
			items = append(items, item)
		}
	}
	switch {
	case !known:
		r.scope(append(names, "loop"), Value{}).doubt(n)
		return
	case len(items) == 0 && n.next != nil:
		r.scope(nil, Value{}).all(n.next.body)
	}
	for i, item := range items {
		if r.budget < 0 {
			return
		}
		inner := r.scope(names, item)
		var loop Dict
		for name, v := range map[string]any{
			"index": i + 1, "index0": i, "revindex": len(items) - i, "first": i == 0, "last": i == len(items)-1, "length": len(items),
			"revindex0": len(items) - i - 1, "previtem": nil, "nextitem": nil, "depth": nil, "depth0": nil,
		} {
			loop = append(loop, Entry{Value{V: name}, Value{V: v}})
		}
		inner.locals["loop"] = Value{V: loop}
		inner.all(n.body)
	}
}

func (r *renderer) set(n *node) {
	targets, expression, _ := strings.Cut(n.args, "=")
	var v Value
	if n.encloses() {
		var filters string
		targets, filters, _ = strings.Cut(n.args, "|")
		v = r.filterBody(n, filters)
	} else {
		v = r.evaluate(expression)
	}
	v.At = cmp.Or(v.At, r.file.Origin(n.span.Start))
	names := word.FindAllString(targets, -1)
	if _, isCollection := v.items(); isCollection {
		r.share(names, expression)
	}
	switch {
	case len(names) == 2 && strings.Contains(targets, "."):
		if ns, ok := r.lookUp(names[0]).V.(*namespace); ok {
			ns.members[names[1]] = r.ifSure(v)
		}
	case len(names) == 1:
		r.locals[names[0]] = r.ifSure(v)
	default:
		for i, name := range names {
			r.locals[name] = r.ifSure(member(v, i))
		}
	}
}

// ifSure is what a name stands for after a statement that may not have run.
func (r *renderer) ifSure(v Value) Value {
	if r.doubtful {
		return Value{At: v.At}
	}
	return v
}

func (r *renderer) with(n *node) {
	call, ok := r.parseCall("with(" + n.args + ")")
	if !ok {
		r.mark(n, unknownText)
		return
	}
	inner := r.scope(nil, Value{})
	maps.Copy(inner.locals, r.arguments(nil, call.Kwargs).named)
	inner.all(n.body)
}

// captured is the text that a part of a template gives, if all of it is known.
func (r *renderer) captured(render func(inner *renderer)) Value {
	inner := r.scope(nil, Value{})
	inner.out = &output{}
	render(inner)
	if inner.out.unknown {
		return Value{}
	}
	return Value{V: inner.out.File("").Text}
}

// filterBody puts what a statement encloses through some filters, or none.
func (r *renderer) filterBody(n *node, filters string) Value {
	body := r.captured(func(inner *renderer) { inner.all(n.body) })
	if filters == "" {
		return body
	}
	return r.scope([]string{"_body"}, body).evaluate("_body | " + filters)
}
