package el

import "testing"

type properties map[string]string

func (p properties) Property(name string) (string, bool) { v, ok := p[name]; return v, ok }
func (properties) Complete() bool                        { return true }
func (properties) Function(string, []string) (any, bool) { return nil, false }

var env = properties{"n": "4", "on": "TRUE", "a.b": "dotted"}

// The results follow from the coercions of the JSP 2.0 specification, section 2.8.
var results = map[string]string{
	"${n * 512}m":                           "2048m",
	"${n / 2}":                              "2.0",
	"${1 + 2 * -n mod 5}":                   "-2",
	"${n gt 10} ${n gt '10'}":               "false true",
	"${on ? 'a}' : \"b\"}":                  "a}",
	"${2 * GB}":                             "2147483648",
	"${wf:conf('a.b')}":                     "dotted",
	"${firstNotNull(wf:conf('unset'), n)}":  "4",
	"${empty wf:conf('unset')}":             "true",
	"${replaceAll('a-b', '(a)-', '$1_')}":   "a_b",
	"${appendAll('/a,/b', '/x', ',')}":      "/a/x,/b/x",
	"/data/${concat(unset, '/x')}":          "/data/${unset}/x",
	"${unset eq 1 or on} ${unset and !on}":  "true false",
	"${wf:actionData('a')['k'] eq 1}${a.b}": "${wf:actionData()}${a.b}",
	"${'a' + 1}":                            "${(invalid-EL)}",
	"${1 +":                                 "${(invalid-EL)}",
}

func TestEval(t *testing.T) {
	for text, want := range results {
		if got := Show(Eval(text, env)); got != want {
			t.Errorf("%s = %q, want %q", text, got, want)
		}
	}
}

func FuzzEval(f *testing.F) {
	for text := range results {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if value := Eval(text, env); len(value) > max(MaxText, len(text)) {
			t.Errorf("%d bytes from %q", len(value), text)
		}
	})
}
