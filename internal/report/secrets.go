package report

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yarndoc/yarndoc/finding"
)

const (
	secretWord = `(?:pass(?:word|wd|phrase|\b)|pwd|secret|token|credential\b|(?:access|account|api|private)[._-]?key)`
	secretKey  = `[\w.-]*` + secretWord + `[\w.-]*`
	// A value that is only a reference hides nothing, and is often the cause.
	reference = `^\$\{[^}]*\}$`
	xmlText   = `((?:<!\[CDATA\[.*?\]\]>|[^<])*)`
	between   = `(?:\s|<!--.*?-->|<description>[^<]*</description>|<final>[^<]*</final>)*`
)

// In each pattern, the groups are the secrets.
var (
	// inText are the forms that a secret takes anywhere.
	inText = patterns(
		`://[^\s/:@]*:([^\s/]+)@`,
		`jdbc:oracle:\w+:[^\s/@]+/([^\s@]+)@`,
		secretWord+`[\w.-]*=(?:"([^"]*)"|'([^']*)'|([^\s"'<&;]+))`,
		`\s-{1,2}(?:[\w-]*-)?(?:password|passwd|secret|token)\s+(?:"([^"]*)"|'([^']*)'|([^\s<]+))`,
	)
	// inFiles adds those of XML, properties and YAML files.
	inFiles = append(patterns(
		`<name>\s*`+secretKey+`\s*</name>`+between+`<value>`+xmlText,
		`<value>([^<]*)</value>`+between+`<name>\s*`+secretKey+`\s*</name>`,
		`name\s*=\s*["']`+secretKey+`["']\s+value\s*=\s*(?:"([^"]*)"|'([^']*)')`,
		`<(?:\w+:)?`+secretKey+`>`+xmlText,
		`<(?:arg|argument)>\s*(?:-p|--?`+secretKey+`)\s*</\w+>`+between+`<\w+>`+xmlText,
		`(?m)^[ \t#]*`+secretKey+`[ \t]*[=: \t][ \t]*((?:\\\n|[^\n])*)`,
		`[{,]\s*"?`+secretKey+`"?\s*:\s*("[^"]*"|[^,}\n]*)`,
	), inText...)

	onlyReference = regexp.MustCompile(reference)
	anySecret     = regexp.MustCompile(`(?i)@|>\s*-p\s*<|` + secretWord)
)

func patterns(sources ...string) []*regexp.Regexp {
	out := make([]*regexp.Regexp, len(sources))
	for i, s := range sources {
		out[i] = regexp.MustCompile(`(?is)` + s)
	}
	return out
}

// Mask hides the passwords in URLs, options and key=value pairs of a message.
func Mask(s string) string { return mask(s, inText) }

// mask puts one star for each character of a secret, so columns stay true.
func mask(s string, forms []*regexp.Regexp) string {
	if !anySecret.MatchString(s) {
		return s
	}
	secret := make([]bool, len(s))
	for _, form := range forms {
		for _, m := range form.FindAllStringSubmatchIndex(s, -1) {
			for group := range slices.Chunk(m[2:], 2) {
				if group[0] < 0 || onlyReference.MatchString(strings.TrimSpace(s[group[0]:group[1]])) {
					continue
				}
				for i := group[0]; i < group[1]; i++ {
					secret[i] = true
				}
			}
		}
	}
	out := make([]byte, 0, len(s))
	for i, r := range s {
		if secret[i] && r != '\n' {
			r = '*'
		}
		out = utf8.AppendRune(out, r)
	}
	return string(out)
}

// withoutSecrets copies findings, masking the parts that quote users' values.
// The result is never nil.
func withoutSecrets(findings []finding.Finding) []finding.Finding {
	out := make([]finding.Finding, len(findings))
	for i, f := range findings {
		f.Message, f.Facts, f.Notes = Mask(f.Message), slices.Clone(f.Facts), slices.Clone(f.Notes)
		for j := range f.Facts {
			f.Facts[j].Value = Mask(f.Facts[j].Value)
		}
		for j := range f.Notes {
			f.Notes[j] = Mask(f.Notes[j])
		}
		f.Fixes = slices.Clone(f.Fixes)
		for j, fix := range f.Fixes {
			f.Fixes[j].Summary, f.Fixes[j].Edits = Mask(fix.Summary), slices.Clone(fix.Edits)
			for k, edit := range fix.Edits {
				f.Fixes[j].Edits[k].Old, f.Fixes[j].Edits[k].New = Mask(edit.Old), Mask(edit.New)
			}
		}
		out[i] = f
	}
	return out
}
