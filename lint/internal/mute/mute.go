// Package mute reads the comments by which a file silences a rule:
//
//	<!-- yarndoc:ignore RULE[,RULE] REASON -->
//	# yarndoc:ignore-file RULE REASON
package mute

import (
	"sort"
	"strings"
	"unicode"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/edit"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// Comments are those of one file.
type Comments struct {
	// Problems are the comments that cannot be honoured.
	Problems []finding.Finding
	entries  []*entry
	// byRule spares a finding the entries of other rules.
	byRule map[string][]*entry
}

// entry silences one rule from one place up to another, or in the whole file.
type entry struct {
	rule         string
	at, from, to finding.Origin
	whole, used  bool
}

var (
	inXML   = lazyregexp.New(`(?is)<!--\s*yarndoc\s*:\s*(.*?)-->`)
	inLines = lazyregexp.New(`(?im)^[ \t]*[#!][ \t]*yarndoc[ \t]*:[ \t]*([^\r\n]*)`)
	syntax  = lazyregexp.New(`(?s)^(\S*)\s*([\w-]+(?:\s*,\s*[\w-]+)*)?(.*)`)
	// entryLine is the next line that is neither blank nor a comment.
	entryLine = lazyregexp.New(`(?m)^[ \t]*[^#!\s][^\r\n]*`)
)

// MayHave is false for a text that has no such comment.
func MayHave(text string) bool { return strings.Contains(text, "yarndoc") }

// Read finds the comments of a file, which may be nil.
func Read(f *edit.File) *Comments {
	c := &Comments{byRule: map[string][]*entry{}}
	if f == nil || !MayHave(f.Text) {
		return c
	}
	pattern := inLines
	if f.IsXML() {
		pattern = inXML
	}
	for _, m := range pattern.FindAllStringSubmatchIndex(f.Text, -1) {
		c.add(f, source.Span{Start: m[0], End: m[1]}, f.Text[m[2]:m[3]])
	}
	for _, e := range c.entries {
		c.byRule[e.rule] = append(c.byRule[e.rule], e)
	}
	return c
}

func (c *Comments) add(f *edit.File, comment source.Span, text string) {
	at := f.Origin(comment.Start)
	refuse := func(format string, args ...any) {
		c.Problems = append(c.Problems, rules.InvalidSuppression.New(at, "this comment silences nothing: "+format, args...))
	}
	m := syntax.FindStringSubmatch(text)
	verb := strings.ToLower(m[1])
	switch {
	case verb != "ignore" && verb != "ignore-file":
		refuse("write yarndoc:ignore RULE REASON, or yarndoc:ignore-file RULE REASON")
		return
	case m[2] == "":
		refuse("it names no rule")
		return
	}
	for id := range strings.SplitSeq(strings.ToLower(m[2]), ",") {
		id = strings.TrimSpace(id)
		switch _, known := rules.Lookup(id); {
		case !known:
			refuse("there is no rule %q%s", id, words.Hint(id, rules.IDs()))
		case !strings.ContainsFunc(m[3], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
			refuse("it gives no reason after %s", id)
		default:
			covered := scope(f, comment)
			c.entries = append(c.entries, &entry{
				rule: id, at: at, from: f.Origin(covered.Start), to: f.Origin(covered.End), whole: verb == "ignore-file",
			})
		}
	}
}

// scope is the <property> that a comment is in, else the line that it ends,
// else the element or the entry that follows it.
func scope(f *edit.File, comment source.Span) source.Span {
	if !f.IsXML() || f.Root() == nil {
		if m := entryLine.FindStringIndex(f.Text[comment.End:]); m != nil {
			return source.Span{Start: comment.Start, End: comment.End + m[1]}
		}
		return comment
	}
	parent := f.ElementAt(comment.Start)
	for e := parent; e != nil; e = e.Parent {
		if e.Name == "property" {
			return e.Outer
		}
	}
	covered := source.Span{Start: f.LineStart(comment.Start), End: comment.End}
	ends := strings.TrimSpace(f.Text[covered.Start:comment.Start]) != ""
	siblings := []*source.Element{f.Root()}
	if parent != nil {
		siblings = parent.Children
	}
	next := sort.Search(len(siblings), func(i int) bool { return siblings[i].Outer.Start >= comment.End })
	if next < len(siblings) && (!ends || siblings[next].Outer.Start < f.LineEnd(comment.End)) {
		covered.End = siblings[next].Outer.End
	}
	return covered
}

// Silences reports whether a comment covers a finding in this file.
func (c *Comments) Silences(f finding.Finding) bool {
	at, silenced := finding.Origin{Line: f.Line, Column: f.Column}, false
	for _, e := range c.byRule[f.Rule] {
		if e.whole || !precedes(at, e.from) && precedes(at, e.to) {
			e.used, silenced = true, true
		}
	}
	return silenced
}

func precedes(a, b finding.Origin) bool {
	return a.Line < b.Line || a.Line == b.Line && a.Column > 0 && a.Column < b.Column
}

// Unused reports the comments that have silenced nothing, for the rules that
// were checked in full.
func (c *Comments) Unused(checked func(rule string) bool) []finding.Finding {
	var found []finding.Finding
	for _, e := range c.entries {
		if !e.used && checked(e.rule) {
			found = append(found, rules.UnusedSuppression.New(e.at, "this comment silences %s, which is not reported here", e.rule))
		}
	}
	return found
}
