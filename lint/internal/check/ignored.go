package check

import (
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/words"
	"github.com/yarndoc/yarndoc/oozie"
)

// Settings that are ignored for one reason are one finding.
var _ = register("ignored launcher settings", func(p *Pass) {
	var reasons []string
	byReason := map[string][]oozie.Ignored{}
	views := map[string]*View{}
	for _, v := range p.Views {
		for _, s := range v.Plan.Ignored {
			if s.Harmless {
				continue
			}
			if byReason[s.Reason] == nil {
				reasons, views[s.Reason] = append(reasons, s.Reason), v
			}
			byReason[s.Reason] = append(byReason[s.Reason], s)
		}
	}
	for _, reason := range reasons {
		f := ignoredFinding(byReason[reason])
		p.ofOozie(&f, views[reason])
		p.Report(reason, f)
	}
})

func ignoredFinding(settings []oozie.Ignored) finding.Finding {
	var keys []string
	var fixes []finding.Fix
	var related []finding.Origin
	for _, s := range settings {
		related = append(related, s.Origin)
		if slices.Contains(keys, s.Key) {
			continue
		}
		keys = append(keys, s.Key)
		fix := finding.Fix{Summary: "Write " + s.Use + " for " + s.Key, Needs: finding.Redeploy}
		if s.Use == s.Key {
			fix.Summary = "Set " + s.Key + " in the action's <configuration>"
		}
		if s.Use != "" {
			fixes = append(fixes, fix)
		}
	}
	first, verb := settings[0], "has"
	if len(keys) > 1 {
		verb = "have"
	}
	f := rules.LauncherSettingIgnored.New(first.Origin, "%s %s no effect: %s", words.Some(keys, 1), verb, first.Reason)
	f.Related, f.Fixes = related, fixes
	return f
}
