package measure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// Fix words a kind of advice, and each call is one. For each in sparkjob, mrjob and cache, a test in
// internal/testkit/reruns wants a real rerun that it helped. Advice that has none goes in a note.
func Fix(format string, args ...any) finding.Fix {
	return finding.Fix{Summary: fmt.Sprintf(format, args...)}
}

// Costing says what a fix gives up.
func Costing(f finding.Fix, cost string) finding.Fix {
	f.Cost = cost
	return f
}

// Setting is a value that a fix gives a key.
type Setting struct{ Key, Value string }

var assignment = lazyregexp.New(`\b((?:spark|mapreduce|tez|hive)\.[\w.-]+)=([^\s,;:]+)`)

// Settings are those of a fix that reads "Set KEY=VALUE". One that also offers
// a change to the code, after ", or", is for one stage and has none.
func Settings(f finding.Fix) (all []Setting) {
	if !strings.HasPrefix(f.Summary, "Set ") || strings.Contains(f.Summary, ", or ") {
		return nil
	}
	for _, m := range assignment.FindAllStringSubmatch(f.Summary, -1) {
		all = append(all, Setting{m[1], m[2]})
	}
	return all
}

// Reconcile makes one piece of advice of findings that are in order of rank. It
// drops a fix that sets only what is in force, and one that gives a key another
// value than a higher finding does.
func Reconcile(found []Finding, inForce func(key, value string) bool) {
	type claim struct{ value, rule string }
	claims := map[string]claim{}
	for i := range found {
		f := &found[i]
		f.Notes = slices.Clip(f.Notes)
		f.Fixes = slices.DeleteFunc(slices.Clone(f.Fixes), func(fix finding.Fix) bool {
			settings := Settings(fix)
			for _, s := range settings {
				if c, ok := claims[s.Key]; ok && c.value != s.Value {
					if note := fmt.Sprintf("%s is left to the %s finding, which sets it to %s.", s.Key, c.rule, c.value); !slices.Contains(f.Notes, note) {
						f.Notes = append(f.Notes, note)
					}
					return true
				}
			}
			return len(settings) > 0 && !slices.ContainsFunc(settings, func(s Setting) bool { return !inForce(s.Key, s.Value) })
		})
		// The fixes of one finding are alternatives, of which the first is the best.
		for _, fix := range f.Fixes {
			for _, s := range Settings(fix) {
				if _, ok := claims[s.Key]; !ok {
					claims[s.Key] = claim{s.Value, f.Rule}
				}
			}
		}
	}
}
