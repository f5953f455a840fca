// Package sparkjob says why a Spark application was slow, wasteful or failed.
//
// A check that finds a fault in a stage says how long its tasks would have
// taken without it. A replay of the application with those times gives the
// cost, so a fault that nothing waited for costs nothing.
package sparkjob

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/memkill"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sparkconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/sim"
)

// Options are what is known besides the log.
type Options struct {
	Thresholds measure.Thresholds
	// YARN is the cluster. If it is nil, the driver's copy of its settings is used.
	YARN *sim.Simulator
	// FinalStatus and Diagnostics are the ResourceManager's, if it was asked.
	FinalStatus, Diagnostics string
	// Executors are further counts to replay with; in local mode, of slots.
	Executors []int
}

// Diagnosis is what was made of an application.
type Diagnosis struct {
	// State is SUCCEEDED, FAILED or KILLED, or empty if the log does not say.
	State string
	// Cause is the class of the first failure of an application that failed.
	Cause       string
	Time        measure.Time
	Wait        measure.Wait
	Resources   measure.Resources
	NotMeasured []measure.Missing
	SlowHosts   []measure.SlowHost
	Figures     Figures
	// Findings are not yet graded.
	Findings []measure.Finding
	Kills    []memkill.Kill
}

// run is an application under diagnosis.
type run struct {
	Diagnosis
	Options
	app     *eventlog.App
	conf    sparkconf.Settings
	version sparkconf.Version
	// workers are the executors that could run tasks.
	workers  []worker
	workerOf map[*eventlog.Executor]int32
	// first is when the first of them came.
	first   eventlog.Millis
	oneHost bool
	grants  map[sparkconf.Container]int64
	running map[*eventlog.Stage][]eventlog.Task
	// slots is the most tasks that could run at once, and cpus the cores that each takes.
	slots, cpus int
	plan        plan
	// asRun is the replay with nothing changed.
	asRun  eventlog.Millis
	faults map[*stageCheck][]fault
	// causes are the rules that found a fault in the plan of a step.
	causes map[int][]string
	// heldUp is what GC or the shuffle cost in a few tasks, for which the other slots waited.
	heldUp eventlog.Millis
	// cpuShare is bestCPUShare, and saidStarved is true once the report says that it was low.
	cpuShare    float64
	saidStarved bool
	// speculation and hosts are tallied while the stages are read.
	speculation copies
	hosts       map[string]*hostRecord
	// buffer and column are used again for each stage.
	buffer []task
	column []float32
}

// Diagnose is a pure function of the log and the options.
func Diagnose(app *eventlog.App, o Options) *Diagnosis {
	r := &run{
		Options: o, app: app, conf: sparkconf.Plain(app.Properties), version: sparkconf.ParseVersion(app.Version),
		causes: map[int][]string{},
		faults: map[*stageCheck][]fault{}, hosts: map[string]*hostRecord{}, grants: map[sparkconf.Container]int64{},
	}
	if app.Started && app.Version == "" && !r.onDatabricks() {
		r.version = sparkconf.Unlogged
	}
	if r.YARN == nil {
		r.YARN = r.driversCluster()
	}
	r.findWorkers()
	r.cpuShare = r.bestCPUShare()
	r.readStages()
	r.asRun = r.plan.replay(r.slots, nil)
	r.measureTime()
	r.measureWait()
	r.measureResources()
	r.count()
	r.checkFailures()
	r.describe()
	r.checkPlans()
	r.checkStages()
	r.checkDriverGC()
	r.checkSpeculation()
	r.checkIdle()
	r.checkMemory()
	r.checkSettings()
	r.holdAdviceToRelease()
	r.holdAdviceToPeaks()
	return new(r.Diagnosis)
}

func (r *run) duration() eventlog.Millis { return r.app.End - r.app.Start }

// timeCost is the cost of a delay.
func (r *run) timeCost(lost eventlog.Millis) measure.Cost {
	lost = min(max(lost, 1), max(r.duration(), 1))
	return measure.Cost{Seconds: lost.Seconds(), Share: float64(lost) / float64(max(r.duration(), 1))}
}

func (r *run) report(f finding.Finding, cost measure.Cost) *measure.Finding {
	r.Findings = append(r.Findings, measure.Finding{Finding: f, Cost: cost})
	return &r.Findings[len(r.Findings)-1]
}

// costs reports whether a rule has found something that took a noticeable part of the run.
func (r *run) costs(rule rules.Rule) bool {
	return slices.ContainsFunc(r.Findings, func(f measure.Finding) bool { return f.Rule == rule.ID && f.Cost.Share >= 0.05 })
}

// checkSettings leaves out what the run itself disproves. What is left cost
// nothing that can be measured, so it is advice unless the project sets a limit.
func (r *run) checkSettings() {
	for _, f := range sparkconf.Check(r.conf, sparkconf.Context{Version: r.version, YARN: sparkconf.Asking(r.YARN), Thresholds: r.Thresholds}) {
		switch {
		case f.Rule == rules.InvalidSparkSetting.ID && (len(r.workers) > 0 || r.State != failed):
			continue
		case f.Rule == rules.DeadSparkSetting.ID && r.onDatabricks():
			continue
		case f.Rule == rules.ContainerRoundedUp.ID && !r.conf.OnYARN():
			continue
		case f.Rule == rules.DeadSparkSetting.ID, f.Severity == finding.Error && (len(r.workers) > 0 || r.State == succeeded):
			f.Severity = finding.Info
		}
		r.report(f, measure.Cost{})
	}
}

// onDatabricks is true of a runtime that has settings of later releases, and whose log may lack its version.
func (r *run) onDatabricks() bool {
	for key := range r.conf {
		if strings.HasPrefix(key, "spark.databricks.clusterUsageTags.") {
			return true
		}
	}
	return false
}

// holdAdviceToRelease withdraws every fix that sets a key which this Spark ignores.
func (r *run) holdAdviceToRelease() {
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Fixes = slices.DeleteFunc(f.Fixes, func(fix finding.Fix) bool {
			return slices.ContainsFunc(measure.Settings(fix), func(s measure.Setting) bool { return r.version.Ignores(s.Key) })
		})
	}
}

// set words the keys and values that are not yet in force, and is empty if all are.
func (r *run) set(pairs ...string) string {
	pairs = slices.DeleteFunc(pairs, func(pair string) bool {
		key, value, _ := strings.Cut(pair, "=")
		return r.conf.Is(key, value)
	})
	if len(pairs) == 0 {
		return ""
	}
	return "Set " + words.List(pairs)
}

func pair(key string, value any) string { return fmt.Sprintf("%s=%v", key, value) }

var nowhere finding.Origin

func fact(label, format string, args ...any) finding.Fact {
	return finding.Fact{Label: label, Value: fmt.Sprintf(format, args...)}
}

func note(f *finding.Finding, format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

func span(m eventlog.Millis) string { return words.Millis(int64(m)) }

func ratio[N ~int | ~int32 | ~int64 | ~float64](part, whole N) float64 {
	return float64(part) / float64(cmp.Or(whole, 1))
}

// roundUp gives the least multiple of step that is at least n.
func roundUp(n, step int64) int64 { return (n + step - 1) / step * step }
