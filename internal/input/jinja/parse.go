package jinja

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// node is a text, an {{ expression }} or a {% statement %}.
type node struct {
	// tag is a statement's first word, "{{" for an expression, and "" for a text.
	tag  string
	args string
	span source.Span
	// body is what a statement encloses, and next its elif or else.
	body []*node
	next *node
}

var (
	inTag   = `((?:'[^']*'|"[^"]*"|[^'"])*?)`
	mark    = lazyregexp.New(`(?s)^(?:\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}|\{#.*?#\}|\{\{[-+]?` + inTag + `-?\}\}|\{%[-+]?\s*(\w+)` + inTag + `[-+]?%\})`)
	assigns = lazyregexp.New(`^[^|]*=`)
	// header is the first line, in which Ansible lets a template change Jinja's options.
	header = lazyregexp.New(`^#jinja2:(.*)\n?`)
	option = lazyregexp.New(`(\w+)\s*:\s*([^,]*)`)
	// opening is the start of a mark.
	opening = lazyregexp.New(`\{[{%#]`)
)

// layout says which white space around a statement is dropped.
type layout struct{ trimBlocks, lstripBlocks bool }

// readHeader returns a template's options, and where the rest of it starts.
func readHeader(f *source.File) (l layout, start int, err error) {
	l.trimBlocks = true
	line := header.FindStringSubmatch(f.Text)
	if line == nil {
		return l, 0, nil
	}
	for _, m := range option.FindAllStringSubmatch(line[1], -1) {
		// Python takes any text in quotes for true, "False" too.
		on := strings.TrimSpace(m[2]) != "False"
		switch {
		case m[1] == "trim_blocks":
			l.trimBlocks = on
		case m[1] == "lstrip_blocks":
			l.lstripBlocks = on
		case strings.HasSuffix(m[1], "_string"), strings.HasSuffix(m[1], "_prefix"):
			return l, 0, &source.Error{Origin: f.Origin(0), Cause: "yarndoc renders no template that changes Jinja's marks", Unsupported: true}
		}
	}
	return l, len(line[0]), nil
}

// scan splits a template, and trims white space as Ansible does.
func scan(f *source.File) (nodes []*node, err error) {
	l, at, err := readHeader(f)
	if err != nil {
		return nil, err
	}
	addText := func(end int, trimmed bool) {
		if trimmed {
			end = at + len(strings.TrimRight(f.Text[at:max(at, end)], " \t\r\n"))
		}
		nodes = append(nodes, &node{span: source.Span{Start: at, End: max(at, end)}})
	}
	for {
		m, err := nextMark(f, at)
		if err != nil {
			return nil, err
		} else if m == nil {
			break
		}
		span, text := source.Span{Start: m[0], End: m[1]}, f.Text[m[0]:m[1]]
		end := span.Start
		before := strings.TrimRight(f.Text[:end], " \t")
		startsLine := before == "" || strings.HasSuffix(before, "\n")
		if l.lstripBlocks && startsLine && text[1] != '{' && text[2] != '+' {
			end = len(before)
		}
		addText(end, text[2] == '-')
		switch {
		case m[2] >= 0:
			nodes = append(nodes, &node{span: source.Span{Start: m[2], End: m[3]}})
		case m[4] >= 0:
			nodes = append(nodes, &node{tag: "{{", args: f.Text[m[4]:m[5]], span: span})
		case m[6] >= 0:
			nodes = append(nodes, &node{tag: f.Text[m[6]:m[7]], args: strings.TrimSpace(f.Text[m[8]:m[9]]), span: span})
		}
		rest := f.Text[span.End:]
		if last := text[len(text)-3]; last == '-' {
			rest = strings.TrimLeft(rest, " \t\r\n")
		} else if l.trimBlocks && text[1] != '{' && last != '+' {
			rest = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
		}
		at = len(f.Text) - len(rest)
	}
	addText(len(f.Text), false)
	return nodes, nil
}

// nextMark finds the first mark from an offset on, or nil. The search for an end
// that is missing goes through all the rest, so the first such is an error.
func nextMark(f *source.File, from int) ([]int, error) {
	open := opening.FindStringIndex(f.Text[from:])
	if open == nil {
		return nil, nil
	}
	start := from + open[0]
	m := mark.FindStringSubmatchIndex(f.Text[start:])
	if m == nil {
		return nil, fault(f, start, "this %s is never closed", f.Text[start:start+2])
	}
	for i := range m {
		if m[i] >= 0 {
			m[i] += start
		}
	}
	if m[6] >= 0 && f.Text[m[6]:m[7]] == "raw" && f.Text[start+2] != '+' {
		return nil, fault(f, start, "this raw has no endraw")
	}
	return m, nil
}

func fault(f *source.File, offset int, format string, args ...any) error {
	return &source.Error{Origin: f.Origin(offset), Cause: "not valid Jinja: " + fmt.Sprintf(format, args...)}
}

func (n *node) encloses() bool {
	blocks := []string{"if", "for", "macro", "call", "filter", "block", "with", "autoescape"}
	return slices.Contains(blocks, n.tag) || n.tag == "set" && !assigns.MatchString(n.args)
}

// parse nests a template's statements. Its error is a *source.Error.
func parse(f *source.File) ([]*node, error) {
	flat, err := scan(f)
	if err != nil {
		return nil, err
	}
	// Each open statement has its first clause, and the one that is being filled.
	type open struct{ first, last *node }
	root := &node{}
	stack := []open{{root, root}}
	for _, n := range flat {
		top := &stack[len(stack)-1]
		switch {
		case n.tag == "else" && top.first.tag == "for", (n.tag == "elif" || n.tag == "else") && top.first.tag == "if":
			top.last.next, top.last = n, n
		case n.tag == "end"+top.first.tag && len(stack) > 1:
			stack = stack[:len(stack)-1]
		case strings.HasPrefix(n.tag, "end"), n.tag == "elif", n.tag == "else":
			return nil, fault(f, n.span.Start, "this %s belongs to nothing", n.tag)
		case len(stack) > source.MaxDepth:
			return nil, fault(f, n.span.Start, "statements are nested more than %d deep", source.MaxDepth)
		default:
			top.last.body = append(top.last.body, n)
			if n.encloses() {
				stack = append(stack, open{n, n})
			}
		}
	}
	if n := stack[len(stack)-1].first; n != root {
		return nil, fault(f, n.span.Start, "this %s has no end%[1]s", n.tag)
	}
	return root.body, nil
}
