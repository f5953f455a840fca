// Package el parses the JSP 2.0 expression language of Oozie's definitions and
// evaluates it as far as that can be done without running anything.
//
// What cannot be known becomes a hole: a marked name inside the resulting
// string. Holes pass through variables and concatenation, so the known parts of
// a path or an option list stay usable.
package el

import (
	"slices"
	"strings"
	"unicode"
)

// XML cannot hold these characters, so they cannot be confused with its text.
const (
	holeOpen  = "\x00"
	holeTag   = "\x01"
	holeClose = "\x02"
)

// MaxText is the longest value, in bytes, that is kept. Values that refer to
// each other can double at every step.
const MaxText = 1 << 17

// Hole returns the text that stands for an unknown value. It holds no spaces.
func Hole(name string) string { return TaggedHole(name, "") }

// TaggedHole is Hole with a note for the caller that is never shown.
func TaggedHole(name, tag string) string {
	name = strings.Map(func(r rune) rune {
		if r <= ' ' || unicode.IsSpace(r) || strings.ContainsRune(`/="',;`, r) {
			return '_'
		}
		return r
	}, name)
	return holeOpen + name + holeTag + tag + holeClose
}

// Known reports whether s has no holes.
func Known(s string) bool { return !strings.Contains(s, holeOpen) }

// CutHole splits s around its first hole.
func CutHole(s string) (before, name, tag, after string, found bool) {
	before, rest, found := strings.Cut(s, holeOpen)
	inside, after, _ := strings.Cut(rest, holeClose)
	name, tag, _ = strings.Cut(inside, holeTag)
	return before, name, tag, after, found
}

// Missing returns the names of the holes in s, each once.
func Missing(s string) []string {
	var names []string
	for {
		_, name, _, after, found := CutHole(s)
		if !found {
			return names
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		s = after
	}
}

// Show returns s for people to read, with each hole as ${name}.
func Show(s string) string {
	var b strings.Builder
	for {
		before, name, _, after, found := CutHole(s)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		b.WriteString("${" + name + "}")
		s = after
	}
}

// Bound returns s, or a hole if s is longer than MaxText.
func Bound(s string) string {
	if len(s) > MaxText {
		return Hole("(too-long)")
	}
	return s
}

// Trim removes white space from both ends. Java's trim would take holes' marks too.
func Trim(s string) string { return strings.Trim(s, " \t\r\n\f") }
