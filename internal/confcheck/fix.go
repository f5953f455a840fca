package confcheck

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/settings"
)

// checked makes a fix whose edit comes to the changes. It has no edit if the
// scheduler would then refuse something that it does not refuse now.
func checked(c *cluster.Cluster, summary string, needs finding.Activation, edit finding.Edit, changes ...cluster.Change) []finding.Fix {
	fix := finding.Fix{Summary: summary, Needs: needs, Checked: true, Result: "the ResourceManager takes it"}
	faults := func(c *cluster.Cluster) []finding.Finding {
		return errorsOf(slices.Concat(schedulerFindings(c), serverLimits(settings.New(c))))
	}
	if after := faults(c.With(changes...)); len(after) > 0 {
		before := faults(c)
		for _, f := range after {
			if !slices.ContainsFunc(before, func(g finding.Finding) bool { return g.Message == f.Message }) {
				fix.Result = "not enough: " + f.Message
				return []finding.Fix{fix}
			}
		}
	}
	if edit.At.File != "" {
		fix.Edits = []finding.Edit{edit}
	}
	return []finding.Fix{fix}
}

// rewrite is the fix that gives a setting another value.
func rewrite(c *cluster.Cluster, s cluster.Setting, value string) []finding.Fix {
	if s.Raw != s.Value {
		return nil
	}
	edit := finding.ReplaceText(s.Origin, hadoopconf.Trim(s.Raw), value)
	if hadoopconf.Trim(s.Raw) == value {
		edit = finding.SetProperty(s.Origin, s.Key, value)
	}
	return checked(c, fmt.Sprintf("write %q", value), activation(c, s.Key), edit, cluster.Change{Key: s.Key, Value: value})
}

var (
	megabyteKey = regexp.MustCompile(`[.-]mb$`)
	sizeUnit    = regexp.MustCompile(`(?i)[mgt]i?b?$`)
)

// sizeFix turns "8g" into 8192 where the key counts MB.
func sizeFix(c *cluster.Cluster, s cluster.Setting) []finding.Fix {
	mb, err := cluster.ParseMB(s.Value)
	if err != nil || !megabyteKey.MatchString(s.Key) || !sizeUnit.MatchString(hadoopconf.Trim(s.Value)) {
		return nil
	}
	return rewrite(c, s, fmt.Sprint(mb))
}

// trimFix mends a refused value that only has spaces around it, a unit or a percent sign.
func trimFix(c *cluster.Cluster, f finding.Finding) []finding.Fix {
	key, _, _ := strings.Cut(f.Message, " ")
	s, ok := c.Get(key)
	if !ok || s.Unknown || s.Origin != placeOf(f) || len(f.Fixes) > 0 {
		return nil
	}
	value := hadoopconf.Trim(s.Value)
	if strings.HasSuffix(key, "capacity") || strings.HasSuffix(key, ".minimum-user-limit-percent") {
		value = hadoopconf.Trim(strings.TrimSuffix(value, "%"))
	}
	fixes := sizeFix(c, s)
	if fixes == nil && value != s.Value && value != "" {
		fixes = rewrite(c, s, value)
	}
	return slices.DeleteFunc(fixes, func(fix finding.Fix) bool { return fix.Edits == nil })
}
