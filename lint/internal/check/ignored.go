package check

import (
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/words"
	"github.com/yarndoc/yarndoc/oozie"
)

// checkIgnoredSettings makes one finding of those that are ignored for one reason.
func (p *Pass) checkIgnoredSettings() {
	var all []ignored
	for _, v := range p.Views {
		for _, s := range v.Plan.Ignored {
			if !s.Harmless {
				all = append(all, ignored{s, v})
			}
		}
	}
	for _, settings := range groupBy(all, func(s ignored) string { return s.Reason }) {
		parts := make([]finding.Finding, len(settings))
		for i, s := range settings {
			parts[i] = rules.LauncherSettingIgnored.New(s.Origin, "%s has no effect", s.Key)
		}
		p.ReportAll(settings[0].Reason, parts, func(kept []int) finding.Finding { return p.ignoredFinding(pick(settings, kept)) })
	}
}

type ignored struct {
	oozie.Ignored
	view *View
}

func (p *Pass) ignoredFinding(settings []ignored) finding.Finding {
	var keys, advice []string
	var related []finding.Origin
	var edits []finding.Edit
	for _, s := range settings {
		related = append(related, s.Origin)
		if s.Use != "" && s.Use != s.Key && p.oozieSettled(s.view) {
			edits = append(edits, finding.RenameProperty(s.Origin, s.Key, s.Use))
		}
		if slices.Contains(keys, s.Key) {
			continue
		}
		switch keys = append(keys, s.Key); s.Use {
		case "":
		case s.Key:
			advice = append(advice, s.Key+" in the action's <configuration>")
		default:
			advice = append(advice, s.Use+" for "+s.Key)
		}
	}
	first, verb := settings[0], "has"
	if len(keys) > 1 {
		verb = "have"
	}
	f := rules.LauncherSettingIgnored.New(first.Origin, "%s %s no effect: %s", words.Some(keys, 1), verb, first.Reason)
	if f.Related = related; len(advice) > 0 {
		f.Fixes = []finding.Fix{{Summary: "Write " + words.List(advice), Needs: finding.Redeploy, Edits: edits}}
	}
	p.ofOozie(&f, first.view)
	return f
}
