package planning

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/command/simulate"
	"github.com/yarndoc/yarndoc/internal/config/keycheck"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/parallel"
	"github.com/yarndoc/yarndoc/sim"
)

// Planner asks questions of one study.
type Planner struct {
	Study *simulate.Study
	// Seeds is how many times a workload with distributions is drawn.
	Seeds int
	// Prices, if any are set, put a cost on each configuration.
	Prices project.Prices
	// Progress, if not nil, hears of each run. The total is -1 if it is not known.
	Progress func(done, total int)

	runs     atomic.Int64
	mu       sync.Mutex
	findings []finding.Finding
}

// seeds is how many runs each point takes.
func (p *Planner) seeds() int {
	if p.Study.Random() {
		return max(p.Seeds, 1)
	}
	return 1
}

// prepare makes the trial of a variant with the nth seed, and keeps what it assumes.
func (p *Planner) prepare(v simulate.Variant, n int) (*simulate.Setup, error) {
	v.Seed = p.Study.Seed() + n
	t, err := p.Study.Prepare(v)
	if err != nil {
		return nil, err
	}
	p.keep(t.Gaps())
	return t, nil
}

// keep adds findings to the result, each once and at the greatest weight that it has had.
func (p *Planner) keep(found []finding.Finding) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, f := range found {
		switch at := slices.IndexFunc(p.findings, func(g finding.Finding) bool { return g.Message == f.Message }); {
		case at < 0:
			p.findings = append(p.findings, f)
		case p.findings[at].Gap == finding.GapMinor || f.Gap == finding.GapDecisive:
			p.findings[at] = f
		}
	}
}

// run plays a trial. One that is interrupted has no outcome.
func (p *Planner) run(ctx context.Context, t *simulate.Setup, total int) (*simulate.Outcome, error) {
	o, err := t.Run(ctx)
	p.counted(total)
	return o, errors.Join(err, ctx.Err())
}

func (p *Planner) counted(total int) {
	done := p.runs.Add(1)
	if p.Progress != nil {
		p.Progress(int(done), total)
	}
}

// inParallel calls do for 0 to n-1 on all cores, and returns the error of the
// lowest that failed. After a failure it starts no more.
func inParallel(ctx context.Context, n int, do func(i int) error) error {
	errs := make([]error, n)
	// failed counts from 1. One below it still runs, so the error does not depend on timing.
	var failed atomic.Int64
	parallel.For(n, func(i int) {
		first := int(failed.Load())
		afterFailure := first > 0 && i >= first
		if afterFailure || ctx.Err() != nil {
			return
		}
		errs[i] = do(i)
		if errs[i] != nil {
			failed.CompareAndSwap(0, int64(i+1))
		}
	})
	return cmp.Or(cmp.Or(errs...), ctx.Err())
}

// The verdicts of a point beyond the simulator's.
const (
	invalid sim.Verdict = "invalid" // the ResourceManager would refuse the configuration
	notRun  sim.Verdict = "not-run" // the user interrupted
)

// Point is one configuration, played with every seed.
type Point struct {
	Name    string  `json:"name"`
	Changes Changes `json:"changes"`
	// Verdict is the worst of any seed's, or unknown if a gap could change it.
	// Played is that worst in any case, and Why its cause.
	Verdict sim.Verdict `json:"verdict"`
	Played  sim.Verdict `json:"played,omitempty"`
	Why     string      `json:"why,omitempty"`
	// Summary is what an alternative of a comparison comes to, in a sentence.
	Summary string `json:"summary,omitempty"`
	// Metrics and Queues are missing if the point was not played, or if YARN
	// rejected some of its work, without which the rest would look too good.
	Metrics map[string]Figure            `json:"metrics,omitempty"`
	Queues  map[string]map[string]Figure `json:"queues,omitempty"`
	// Cost is missing unless prices are set.
	Cost *Cost `json:"cost,omitempty"`

	seeds []played
}

type played struct {
	simulate.Summary
	why   string
	gaps  []finding.Finding
	nodes []cluster.NodeGroup
}

func playedOf(o *simulate.Outcome) played {
	return played{o.Summary, whyNot(o), o.Gaps(), o.Cluster.Nodes()}
}

// play fills in points. If ctx ends, those that were not reached are notRun.
func (p *Planner) play(ctx context.Context, points []Point, keepGroups bool) error {
	variants, seeds := make([]simulate.Variant, len(points)), p.seeds()
	for i := range points {
		var err error
		variants[i], err = variant(p.Study, points[i].Changes)
		if err != nil {
			return err
		}
		points[i].seeds = slices.Repeat([]played{{Summary: simulate.Summary{Verdict: notRun}}}, seeds)
	}
	p.noteUnread(points, variants)
	total := int(p.runs.Load()) + len(points)*seeds
	one := func(i int) error {
		result := &points[i/seeds].seeds[i%seeds]
		t, err := p.prepare(variants[i/seeds], i%seeds)
		if refused, ok := errors.AsType[*sim.ConfigError](err); ok {
			result.Verdict, result.why, result.gaps = invalid, err.Error(), unreadable(refused)
			p.keep(result.gaps)
			return nil
		} else if err != nil {
			return err
		}
		o, err := p.run(ctx, t, total)
		if err != nil {
			return err
		}
		*result = playedOf(o)
		p.keep(result.gaps)
		if !keepGroups {
			result.Users, result.Workflows = nil, nil
		}
		return nil
	}
	// The first goes alone, so that what it assumes is listed first.
	err := one(0)
	if err == nil {
		err = inParallel(ctx, len(points)*seeds-1, func(i int) error { return one(i + 1) })
	}
	if err != nil && ctx.Err() == nil {
		return err
	}
	for i := range points {
		points[i].sum()
		points[i].Cost = costOf(p.Prices, &points[i])
	}
	return nil
}

// unreadable is the gap of a configuration that yarndoc cannot model, which is
// not to say that the ResourceManager would refuse it.
func unreadable(e *sim.ConfigError) []finding.Finding {
	if len(e.Findings) == 0 || e.Findings[0].Gap == "" {
		return nil
	}
	return []finding.Finding{e.Findings[0].As(finding.GapDecisive)}
}

// noteUnread reports, once each, the settings that the user varies and Hadoop does not read.
func (p *Planner) noteUnread(points []Point, variants []simulate.Variant) {
	seen := map[string]bool{}
	for i, v := range variants {
		var typed []cluster.Change
		for _, c := range points[i].Changes {
			if change := (cluster.Change{Key: c.Key, Value: c.Value}); !seen[c.Key] && slices.Contains(v.Set, change) {
				seen[c.Key], typed = true, append(typed, change)
			}
		}
		if len(typed) == 0 {
			continue
		}
		if c, err := p.Study.Cluster(v); err == nil { // else the run reports it
			p.findings = append(p.findings, keycheck.Unread(c, typed)...)
		}
	}
}

// whyNot is the cause of a run's not completing, or "".
func whyNot(o *simulate.Outcome) string {
	if found := o.Result.Findings(); len(found) > 0 {
		return found[0].Message
	}
	return o.Result.Why
}

var worstFirst = []sim.Verdict{invalid, notRun, sim.Deadlock, sim.Rejected, sim.Unfinished, sim.Completes}

func (pt *Point) sum() {
	worst := slices.MinFunc(pt.seeds, func(a, b played) int {
		return slices.Index(worstFirst, a.Verdict) - slices.Index(worstFirst, b.Verdict)
	})
	pt.Verdict, pt.Played, pt.Why = simulate.Weigh(worst.Verdict, worst.gaps), worst.Verdict, worst.why
	if pt.Played == invalid || pt.Played == notRun || pt.Played == sim.Rejected {
		return
	}
	pt.Metrics, pt.Queues = map[string]Figure{}, map[string]map[string]Figure{}
	for _, m := range metrics {
		pt.Metrics[m.key] = pt.figure(m.of)
	}
	for _, q := range worst.Queues {
		pt.Queues[q.Name] = map[string]Figure{}
		for _, m := range groupMetrics {
			pt.Queues[q.Name][m.key] = pt.figure(func(s *simulate.Summary) float64 { return m.ofGroup(simulate.GroupNamed(s.Queues, q.Name)) })
		}
	}
}

func (pt *Point) figure(of func(*simulate.Summary) float64) Figure {
	values := make([]float64, len(pt.seeds))
	for i := range values {
		values[i] = of(&pt.seeds[i].Summary)
	}
	slices.Sort(values)
	return Figure{values[(len(values)-1)/2], values[0], values[len(values)-1]}
}
