package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/words"
	"github.com/yarndoc/yarndoc/oozie"
)

// gapsShown bounds the rows of a summary.
const gapsShown = 4

// sumUpGaps reports what could not be resolved: variables in one finding, and
// files and action types in another.
func (p *Pass) sumUpGaps() {
	var variables, others gapSummary
	for _, v := range p.Views {
		for _, gap := range p.gapsOf(v) {
			if gap.Kind == oozie.GapVariable {
				variables.add(v, "${"+gap.Name+"}", gap)
			} else {
				others.add(v, string(gap.Kind)+" "+gap.Name, gap)
			}
		}
	}
	if names := variables.names(); len(names) > 0 {
		f := rules.UnresolvedVariable.New(variables.first[names[0]].Origin, "%s in %s could not be resolved, such as %s",
			words.Count(len(names), "variable"), words.Count(len(variables.apps), "app"), names[0])
		if len(names) == 1 {
			f.Message = fmt.Sprintf("%s could not be resolved in %s", names[0], words.Count(len(variables.apps), "app"))
		}
		f.Notes = []string{"A default stood in for each, and no error rests on one. Give values with -D name=value."}
		if len(names) > 1 {
			f.Notes[0] = "They are " + words.Some(names, 2*gapsShown) + ". " + f.Notes[0]
		}
		p.report.add("", "", f)
	}
	if names := others.names(); len(names) > 0 {
		f := rules.UnresolvedReference.New(others.first[names[0]].Origin, "%s in %s could not be followed, and went unchecked",
			words.Count(len(names), "reference"), words.Count(len(others.apps), "app"))
		for _, name := range names[:min(len(names), gapsShown)] {
			gap := others.first[name]
			f.Facts = append(f.Facts, finding.Fact{Label: string(gap.Kind), Value: gap.Name + ": " + gap.Reason})
		}
		f.Notes = append(f.Notes, "Map an HDFS path to a folder with --hdfs-path.")
		p.report.add("", "", f)
	}
}

type gapSummary struct {
	first map[string]oozie.Gap
	count map[string]int
	apps  map[*View]bool
}

func (s *gapSummary) add(v *View, name string, gap oozie.Gap) {
	if s.first == nil {
		s.first, s.count, s.apps = map[string]oozie.Gap{}, map[string]int{}, map[*View]bool{}
	}
	if s.count[name]++; s.count[name] == 1 {
		s.first[name] = gap
	}
	s.apps[v] = true
}

// names are the most used first.
func (s *gapSummary) names() []string {
	return slices.SortedFunc(maps.Keys(s.count), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.count[b], s.count[a]), cmp.Compare(a, b))
	})
}
