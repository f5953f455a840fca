package forms

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// parseScript gives a mapping for each command's --properties, and a text for each
// variable and for each list in JSON that is an argument or a here-document.
func parseScript(f *source.File) (source.Value, error) {
	root := list()
	if err := checkProgram(f); err != nil {
		return root, err
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(f.Text), f.Path)
	if fault := (syntax.ParseError{}); errors.As(err, &fault) {
		return root, &source.Error{Origin: f.Origin(int(fault.Pos.Offset())), Cause: "not a valid script: " + fault.Text}
	} else if err != nil {
		return root, &source.Error{Origin: f.Origin(0), Cause: "this script is not Bash's", Unsupported: true}
	}
	for n := range syntax.Preorder(script) {
		switch n := n.(type) {
		case *syntax.CallExpr:
			root.Members = append(root.Members, flagsOf(f, n))
			for _, arg := range n.Args {
				root.Members = append(root.Members, listIn(wordOf(f, arg)))
			}
		case *syntax.Redirect:
			if n.Hdoc != nil {
				root.Members = append(root.Members, listIn(hereDocument(f, n)))
			}
		case *syntax.Assign:
			if n.Name != nil && n.Value != nil {
				word := wordOf(f, n.Value)
				root.Members = append(root.Members, source.Value{Shape: source.Scalar, Name: n.Name.Value, Text: word.Text, Inner: word})
			}
		}
	}
	return root, nil
}

var jsonList = lazyregexp.New(`^(?:--[a-z-]+=)?(\s*\[\s*\{\s*")`)

// listIn gives the list in JSON that a word holds, or else null.
func listIn(word *source.File) source.Value {
	m := jsonList.FindStringSubmatchIndex(word.Text)
	if m == nil {
		return source.Value{}
	}
	var b source.Builder
	b.Copy(word, source.Span{Start: m[2], End: len(word.Text)})
	text := b.File(word.Path)
	return source.Value{Shape: source.Scalar, Text: text.Text, Inner: text}
}

// flagsOf gives the properties that a command's flags set.
func flagsOf(f *source.File, call *syntax.CallExpr) source.Value {
	properties, before := source.Value{Shape: source.Mapping}, ""
	for _, arg := range call.Args {
		word := wordOf(f, arg)
		if value, joined := strings.CutPrefix(word.Text, "--properties="); joined || before == "--properties" {
			properties.Members = append(properties.Members, flagItems(word, len(word.Text)-len(value))...)
		}
		before = word.Text
	}
	return properties
}

func wordOf(f *source.File, word *syntax.Word) *source.File {
	var b source.Builder
	addWord(&b, f, word.Parts, wordEscape)
	return b.File(f.Path)
}

func hereDocument(f *source.File, r *syntax.Redirect) *source.File {
	var all, body source.Builder
	addWord(&all, f, r.Hdoc.Parts, hereEscape)
	text := all.File(f.Path)
	// The parser's span takes in the closing word.
	body.Copy(text, source.Span{End: len(strings.TrimSuffix(strings.TrimRight(text.Text, "\r\n"), wordOf(f, r.Word).Text))})
	return body.File(f.Path)
}

// Each of these captures what the shell keeps of an escape. A here-document keeps the one of a quote.
var (
	wordEscape = lazyregexp.New(`\\(?:\r?\n|(["\\$]))`)
	hereEscape = lazyregexp.New(`\\(?:\r?\n|([\\$]))`)
)

// addWord adds a word without its quotes, and with a placeholder for what the shell expands.
func addWord(b *source.Builder, f *source.File, parts []syntax.WordPart, escape *lazyregexp.Regexp) {
	for _, part := range parts {
		start, end := int(part.Pos().Offset()), int(part.End().Offset())
		switch part := part.(type) {
		case *syntax.Lit:
			from := start
			for _, m := range escape.FindAllStringSubmatchIndex(f.Text[start:end], -1) {
				b.Copy(f, source.Span{Start: from, End: start + m[0]})
				from = start + m[1]
				if m[2] >= 0 {
					from = start + m[2]
				}
			}
			b.Copy(f, source.Span{Start: from, End: end})
		case *syntax.SglQuoted:
			b.Copy(f, source.Span{Start: end - 1 - len(part.Value), End: end - 1})
		case *syntax.DblQuoted:
			addWord(b, f, part.Parts, escape)
		default:
			b.AddAt(placeholder, f.Origin(start))
		}
	}
}
