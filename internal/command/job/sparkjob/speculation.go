package sparkjob

import (
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// copies tallies speculation.
type copies struct {
	launched, won int
	lost          eventlog.Millis
}

func (r *run) countCopies(s *eventlog.Stage) {
	if s.Killed+s.Failed == 0 && s.Succeeded <= s.NumTasks {
		return
	}
	done, speculating := map[int]bool{}, r.conf.True("spark.speculation")
	for t := range s.Tasks() {
		if t.Speculative && t.Failure == nil && !done[t.Index] {
			r.speculation.launched, r.speculation.won = r.speculation.launched+1, r.speculation.won+1
		} else if t.Speculative {
			r.speculation.launched, r.speculation.lost = r.speculation.launched+1, r.speculation.lost+t.Duration()
		}
		if t.Failure == nil && speculating {
			done[t.Index] = true
		}
	}
}

// speculate is the fix for a task that is slow where it runs, unless it is in force or there is nowhere else.
func (r *run) speculate() []finding.Fix {
	if r.conf.True("spark.speculation") || r.conf.Local() {
		return nil
	}
	return []finding.Fix{measure.Costing(measure.Fix("Set spark.speculation=true, so that a slow task gets a copy on another host"),
		"tasks may run twice, so their side effects must be safe to repeat")}
}

func (r *run) checkSpeculation() {
	c := r.speculation
	if c.lost == 0 || c.won*2 >= c.launched || r.Resources.HeldCoreSeconds == nil {
		return
	}
	const multiplier, quantile = "spark.speculation.multiplier", "spark.speculation.quantile"
	lost := c.lost.Seconds() * float64(r.cpus)
	f := rules.Speculation.New(nowhere, "%d of %s lost the race", c.launched-c.won, words.Count(c.launched, "speculative task"))
	f.Facts = []finding.Fact{fact("they ran", "%s", span(c.lost))}
	times, _ := r.conf.Float(multiplier)
	done, _ := r.conf.Float(quantile)
	f.Fixes = []finding.Fix{measure.Fix("%s, so that only the worst get a copy", r.set(pair(multiplier, max(2*times, 4)), pair(quantile, max(done, 0.95))))}
	if c.won == 0 {
		f.Fixes = slices.Insert(f.Fixes, 0, measure.Fix("Set spark.speculation=false"))
	}
	r.report(f, measure.Cost{CoreSeconds: lost, Share: ratio(lost, *r.Resources.HeldCoreSeconds)}).Follows = rules.DataSkew.ID
}
