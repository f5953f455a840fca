// Package check runs lint's checks against a cluster. Each is a method of Pass
// that the table checks lists; its rule's explanation and examples are in
// internal/report/rules. It leaves the configuration to package confcheck, and
// package oozie checks an app's definitions.
package check

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/parallel"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/whatif"
	"github.com/yarndoc/yarndoc/oozie"
)

// Target is one cluster, and the apps to check on it.
type Target struct {
	Cluster *cluster.Cluster
	// Base is the cluster before the change under lint. It is nil without --base.
	Base *cluster.Cluster
	// Name tells the cluster from others.
	Name string
	// Project holds every Oozie file that was found, and Apps its apps.
	Project *oozie.Project
	Apps    []*oozie.App
	// Submission, if set, is what a check of Project on a like Oozie server has found before.
	Submission *oozie.Report
	// Runs overrides how many runs of each app overlap, unless it is 0.
	Runs int
	// Foreign, if set, picks the files of Project that are for other clusters.
	Foreign func(path string) bool
	// SparkDefaults are the spark-defaults.conf files that lie nearest to this cluster.
	SparkDefaults []*source.Properties
	// SparkCalls are the calls of spark-submit in the scripts that do.
	SparkCalls []*oozie.Action
	Thresholds measure.Thresholds
}

// Pass is what a rule works with.
type Pass struct {
	Target
	Model *whatif.Model
	// Views has one entry for each app.
	Views []*View

	report *Report
	// refusals remembers on which versions the ResourceManager does not start.
	refusals   map[cluster.Version]bool
	plans      map[planKey]*oozie.Plan
	clusters   map[versions]*cluster.Cluster
	judged     map[string]assumptions
	submission func() *oozie.Report
	// rejections remembers which loads are too many applications; shapes numbers their parts.
	rejections map[load]bool
	shapes     map[whatif.Shape]int
	// refusedAt are the lines whose values have had an action refused.
	refusedAt map[line]bool
}

// checks run in this order.
var checks = []struct {
	// subject starts "... could not be checked in full".
	subject string
	run     func(*Pass)
	// simulates is true for a check that is left out if Model.Sim is nil.
	simulates bool
}{
	{"launchers below the minimum allocation", (*Pass).checkSmallLaunchers, true},
	{"the cluster's configuration", (*Pass).checkConfiguration, false},
	{"launcher deadlocks", (*Pass).checkDeadlocks, true},
	{"the number of applications", (*Pass).checkOverflows, true},
	{"launcher heaps", (*Pass).checkLauncherHeaps, true},
	{"launchers too small to run", (*Pass).checkTinyLaunchers, true},
	{"the jars in lib/", (*Pass).checkHadoopJars, false},
	{"NameNodes", (*Pass).checkNameNodes, false},
	{"the counting of vcores", (*Pass).checkVCores, false},
	{"task heaps", (*Pass).checkTaskHeaps, true},
	{"ignored launcher settings", (*Pass).checkIgnoredSettings, false},
	{"invalid launcher settings", (*Pass).checkInvalidSettings, false},
	{"reduce-kill loops", (*Pass).checkReduceKillLoops, false},
	{"memory and threads off the heap", (*Pass).checkOffHeap, false},
	{"limits that a single action cannot meet", (*Pass).checkSingleActions, true},
	{"refused requests", (*Pass).checkRequests, true},
	{"Spark's settings", (*Pass).checkSpark, false},
	{"spark-submit in scripts", (*Pass).checkSparkCalls, false},
	{"the engines' defaults", (*Pass).checkEngineDefaults, true},
	{"the step from the base", (*Pass).checkStep, false},
	// These wait for the check of the definitions, so that the others need not.
	{"Oozie's definitions", (*Pass).checkSubmission, false},
	{"unresolved names", (*Pass).sumUpGaps, false},
}

// Outcome is what Run worked out beside the findings.
type Outcome struct {
	// Plans are those of the target's Apps.
	Plans []*oozie.Plan
	// Submission is the check of its Project.
	Submission *oozie.Report
}

// Run applies every rule to a target. It fails only if ctx ends.
func Run(ctx context.Context, t Target, report *Report) (Outcome, error) {
	p := &Pass{
		Target: t, Model: whatif.New(ctx, t.Cluster), report: report,
		refusals: map[cluster.Version]bool{},
		plans:    map[planKey]*oozie.Plan{}, judged: map[string]assumptions{},
		rejections: map[load]bool{}, shapes: map[whatif.Shape]int{}, refusedAt: map[line]bool{},
	}
	// The check of the definitions needs no simulator, so it runs beside the other rules.
	p.submission = sync.OnceValue(func() *oozie.Report {
		if t.Submission != nil {
			return t.Submission
		}
		return new(cmp.Or(t.Project, &oozie.Project{}).Check(t.Cluster, time.Now()))
	})
	go p.submission()
	p.Views = make([]*View, len(t.Apps))
	parallel.For(len(t.Apps), func(i int) {
		if ctx.Err() == nil {
			p.Views[i] = newView(p.Model, t.Apps[i].Plan(t.Cluster, nil))
		}
	})
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	inUse := versions{t.Cluster.Hadoop().Major, t.Cluster.Oozie().Version}
	p.clusters = map[versions]*cluster.Cluster{inUse: t.Cluster}
	var plans []*oozie.Plan
	for _, v := range p.Views {
		plans = append(plans, v.Plan)
		p.plans[planKey{v.Plan.App, inUse}] = v.Plan
	}
	for _, c := range checks {
		if c.simulates && p.Model.Sim == nil {
			continue
		}
		c.run(p)
		if err := ctx.Err(); err != nil {
			return Outcome{}, err
		}
		if err := p.Model.Failure(); err != nil {
			p.Report("", rules.NotChecked.New(finding.Origin{}, "%s could not be checked in full: %v", c.subject, err))
		}
	}
	return Outcome{plans, p.submission()}, nil
}

// Report records a finding that depends on the cluster. Findings of one rule
// with one cause become one; an empty cause stands for the message.
func (p *Pass) Report(cause string, f finding.Finding) {
	p.report.add(cmp.Or(cause, f.Message), p.Name, f)
}

// ReportFile records a finding about one place in a file. It is not merged with
// those of other places, and does not name the cluster.
func (p *Pass) ReportFile(findings ...finding.Finding) {
	for _, f := range findings {
		if p.Foreign == nil || !p.Foreign(f.File) {
			p.report.Add(f)
		}
	}
}

// reportShared is ReportFile for a finding that is merged with those of its cause.
func (p *Pass) reportShared(cause string, f finding.Finding) {
	if p.Foreign == nil || !p.Foreign(f.File) {
		p.report.add(cause, "", f)
	}
}

// ReportAll records one cause at several places. Each of parts needs only a
// rule, a severity, a place and a message. Build gets the indexes of those that
// are not silenced, if there are any, and makes the finding.
func (p *Pass) ReportAll(cause string, parts []finding.Finding, build func(kept []int) finding.Finding) {
	p.report.addAll(cause, p.Name, parts, build)
}

// pick returns the items at some indexes.
func pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = items[index]
	}
	return picked
}

// groupBy gathers the items that have one key, in order of first appearance.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	index := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// eachAction visits every action of every app.
func (p *Pass) eachAction(visit func(*View, *oozie.Action)) {
	for _, v := range p.Views {
		for _, a := range v.Plan.Actions {
			visit(v, a)
		}
	}
}

// placeOf returns the line that sets a value if it is in the app's own files,
// and else the action's.
func (p *Pass) placeOf(value finding.Origin, a *oozie.Action) finding.Origin {
	if value.File == "" || p.inClusterFiles(value) {
		return a.Origin
	}
	return value
}

func (p *Pass) inClusterFiles(at finding.Origin) bool {
	return slices.ContainsFunc(p.Cluster.Files(), func(f cluster.File) bool { return f.Path == at.File })
}
