package eventlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/report"
)

const (
	hidden = "***"
	// secretWords mark a name or a statement as having to do with a secret.
	secretWords = `secret|passw|passphrase|pwd|token|credential|(?:access|account|private|api|encryption)[._-]?key`
	// shortestSecret keeps "true" and "3600" from being hidden wherever they occur.
	shortestSecret = 6
)

var (
	secretName = regexp.MustCompile(`(?i)` + secretWords)
	// A statement has no one form for a secret, so one that may hold any loses all its literals.
	secretStatement = regexp.MustCompile(`(?i)` + secretWords + `|identified\s+by|crypt\w*\s*\(|authorization|[?&]sig=`)
	literal         = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*(?:'|\\?$)|"(?:[^"\\]|\\.)*(?:"|\\?$)`)
	// keyed is a secret after its name, in the forms that report.Mask leaves.
	keyed = regexp.MustCompile(`(?i)((?:` + secretWords + `)[\w.-]*(?:["'\x60]?\s*(?:=>?|->)\s*|["']\s*[:,]\s*|\s+['"])|identified\s+by\s+|bearer\s+|[?&]sig=)` +
		`('[^']*'?|"[^"]*"?|[^\s,;&)'"]+)`)
)

// masker takes the secrets out of a log's text.
type masker struct {
	// values are those of the properties with secret names.
	values []string
	done   map[string]string
}

func (m *masker) text(s *string) {
	masked, ok := m.done[*s]
	if !ok {
		masked = *s
		for _, value := range m.values {
			masked = strings.ReplaceAll(masked, value, hidden)
		}
		if suspect(masked) {
			masked = keyed.ReplaceAllString(report.Mask(masked), "${1}"+hidden)
		}
		m.done[*s] = masked
	}
	*s = masked
}

// suspect spares most text the patterns, which are slow.
func suspect(s string) bool {
	s = strings.ToLower(s)
	return slices.ContainsFunc([]string{"@", "secret", "pass", "pwd", "token", "credential", "key", "identified", "bearer", "sig=", "crypt", "authorization"},
		func(word string) bool { return strings.Contains(s, word) })
}

func (m *masker) statement(s *string) {
	if suspect(*s) && secretStatement.MatchString(*s) {
		*s = literal.ReplaceAllString(*s, "'"+hidden+"'")
	}
	m.text(s)
}

// mask leaves no secret in the model, so that none can reach an output.
func (a *App) mask() {
	m := masker{done: map[string]string{}}
	for key, value := range a.Properties {
		if suspect(key) && secretName.MatchString(key) {
			if a.Properties[key] = hidden; len(value) >= shortestSecret {
				m.values = append(m.values, value)
			}
		}
	}
	slices.SortFunc(m.values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for key, value := range a.Properties {
		m.text(&value)
		a.Properties[key] = value
	}
	m.statement(&a.Name)
	for _, e := range a.Executors {
		m.text(&e.RemovedReason)
	}
	for _, j := range a.Jobs {
		m.statement(&j.Description)
		m.text(&j.Error)
	}
	for _, s := range a.Stages {
		m.statement(&s.Name)
		m.text(&s.Failure)
	}
	for _, d := range a.RDDs {
		m.text(&d.Name)
		m.text(&d.Scope)
		m.text(&d.Callsite)
	}
	for _, q := range a.Queries {
		m.statement(&q.Text)
		m.text(&q.Error)
	}
	for _, f := range a.Failures {
		m.text(&f.Message)
	}
}
