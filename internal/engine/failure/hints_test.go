package failure

import (
	"regexp/syntax"
	"slices"
	"testing"
)

func TestEveryMatchHoldsAHint(t *testing.T) {
	for pattern, want := range map[string][]string{
		`disk full`:                {"disk full"},
		`user \S+ not found`:       {" not found"},
		`(status|code):? 52\b`:     {"status", "code"},
		`(very long words )?short`: {"short"},
		`lost|\d+`:                 {"lost", ""},
		`(?i)lost`:                 {""},
	} {
		parsed, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		if got := neededBy(parsed); !slices.Equal(got, want) {
			t.Errorf("%s needs %q, want %q", pattern, got, want)
		}
	}
}
