package failure

import (
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// hints has, for each class, some words of which its pattern needs one. A job can
// have thousands of failed attempts, and to try every pattern on one takes milliseconds.
var hints = sync.OnceValue(func() (all [][]string) {
	for _, c := range classes {
		pattern, _ := syntax.Parse(c.pattern.String(), syntax.Perl) // The tests compile each.
		all = append(all, neededBy(pattern))
	}
	return all
})

func hinted(message string, hints []string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(message, hint) })
}

// neededBy lists texts of which every match holds one. Where nothing is sure, that is "".
func neededBy(pattern *syntax.Regexp) (texts []string) {
	switch {
	case pattern.Op == syntax.OpLiteral && pattern.Flags&syntax.FoldCase == 0:
		return []string{string(pattern.Rune)}
	case pattern.Op == syntax.OpCapture:
		return neededBy(pattern.Sub[0])
	case pattern.Op == syntax.OpAlternate:
		for _, choice := range pattern.Sub {
			texts = append(texts, neededBy(choice)...)
		}
		return texts
	case pattern.Op == syntax.OpConcat:
		// Any part will do, and long words are the rarest.
		for _, part := range pattern.Sub {
			if other := neededBy(part); texts == nil || shortest(other) > shortest(texts) {
				texts = other
			}
		}
		return texts
	}
	return []string{""}
}

func shortest(texts []string) int {
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}
