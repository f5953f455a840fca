package report

import (
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/rules"
)

// Rule explains one rule.
func Rule(r rules.Rule) Report {
	return Report{
		Fields: struct {
			Rule rules.Rule `json:"rule"`
		}{r},
		Before: func(p *Printer) {
			p.Headline(r.Severity, r.ID, r.Summary+" ("+string(r.Severity)+")")
			for _, paragraph := range r.Paragraphs() {
				p.Gap()
				p.Paragraph("%s", paragraph)
			}
			for _, example := range [][2]string{{"Bad:", r.Bad}, {"Good:", r.Good}} {
				p.Gap()
				p.Paragraph("%s", example[0])
				p.Block(example[1])
			}
		},
	}
}

// Rules lists rules with their summaries.
func Rules(all []rules.Rule) Report {
	return Report{
		Fields: struct {
			Rules []rules.Rule `json:"rules"`
		}{all},
		Before: func(p *Printer) {
			rows := make([]finding.Fact, len(all))
			for i, r := range all {
				rows[i] = finding.Fact{Label: r.ID, Value: r.Summary}
			}
			p.Facts(rows)
		},
	}
}
