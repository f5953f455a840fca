package difftest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/parallel"
	"github.com/yarndoc/yarndoc/internal/testkit/lab"
)

// Accuracy is the published figures of a recording.
type Accuracy struct {
	// All counts the base and mixed cases, to which the targets apply.
	All Tally
	// groups has those by kind, version and scheduler, and the others by feature.
	groups map[string]*Tally
}

const (
	nearGroup  = "near"
	featuresOn = "features on "
)

// CompareAll simulates recorded cases on every core, and keeps their order.
func CompareAll(ctx context.Context, records []Record) []Comparison {
	all := make([]Comparison, len(records))
	parallel.For(len(records), func(i int) { all[i] = Compare(ctx, records[i]) })
	return all
}

// Measure sums up the comparisons of a recording.
func Measure(comparisons []Comparison) *Accuracy {
	a := &Accuracy{groups: map[string]*Tally{}}
	for _, c := range comparisons {
		a.group(c.Kind()).Add(c)
		if isFeature(c.Kind()) {
			a.group(featuresOn + c.Hadoop).Add(c)
			continue
		}
		a.All.Add(c)
		a.group(c.Hadoop).Add(c)
		a.group(c.Case.Set[schedulerKey]).Add(c)
		if c.Near {
			a.group(nearGroup).Add(c)
		}
	}
	return a
}

func (a *Accuracy) group(name string) *Tally {
	if a.groups[name] == nil {
		a.groups[name] = &Tally{}
	}
	return a.groups[name]
}

// Shortfalls names the figures that miss their targets, and the samples that are too small.
func (a *Accuracy) Shortfalls() []string {
	short := a.All.Shortfalls()
	if cases := a.All.verdicts.of; cases < 2000 || 2*a.All.near < cases {
		short = append(short, fmt.Sprintf("%d cases, %d near the threshold: want 2000, and half", cases, a.All.near))
	}
	for _, name := range FeatureNames() {
		if cases := a.group(name).verdicts.of; cases < perFeature {
			short = append(short, fmt.Sprintf("%s changes the outcome of %d cases, want %d", name, cases, perFeature))
		}
	}
	return short
}

// Markdown gives the two tables.
func (a *Accuracy) Markdown() string {
	var b strings.Builder
	head := func(title string) {
		fmt.Fprintf(&b, "| %s | Cases | Verdict | Deadlocks found | Sizes | Makespan | Starts | Exact |\n|---|--:|--:|--:|--:|--:|--:|--:|\n", title)
	}
	row := func(title string, t *Tally) {
		found := "-"
		if t.found.of > 0 {
			found = fmt.Sprintf("%d of %d", t.found.right, t.found.of)
		}
		fmt.Fprintf(&b, "| %s | %d | %s | %s | %s | %s | %s | %s |\n", title, t.verdicts.of, t.verdicts, found, t.sizes, t.makespans, t.starts, t.exact)
	}
	head("Random cases")
	row("**All**", &a.All)
	row("Within one launcher of the threshold", a.group(nearGroup))
	row("Plain configurations", a.group(Base))
	row("Features mixed at random", a.group(Mixed))
	row("Capacity", a.group(cluster.Capacity.Class()))
	row("Fair", a.group(cluster.Fair.Class()))
	row("FIFO", a.group(cluster.FIFO.Class()))
	for _, version := range lab.Versions {
		row("Hadoop "+version, a.group(version))
	}
	if a.All.crashes > 0 {
		fmt.Fprintf(&b, "\nHadoop's scheduler threw an exception in %d more, which are left out.\n", a.All.crashes)
	}
	b.WriteString("\n")
	head("Cases whose outcome a feature changes")
	few := 0
	for _, f := range slices.SortedFunc(slices.Values(features()), func(x, y feature) int { return strings.Compare(x.title, y.title) }) {
		row(f.title, a.group(f.name))
		if a.group(f.name).verdicts.of < perFeature {
			few++
		}
	}
	var spread []string
	for _, version := range lab.Versions {
		spread = append(spread, fmt.Sprintf("%d on %s", a.group(featuresOn+version).verdicts.of, version))
	}
	fmt.Fprintf(&b, "\nOf these cases there are %s.\n", strings.Join(spread, ", "))
	if few > 0 {
		fmt.Fprintf(&b, "The recording is incomplete: %d rows have fewer than the %d cases that `make accuracy` draws.\n", few, perFeature)
	}
	return b.String()
}
