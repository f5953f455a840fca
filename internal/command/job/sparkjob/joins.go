package sparkjob

import (
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/engine/spark/sqlplan"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	growth        = measure.Define(rules.ExplodingJoin.ID, "ratio", 10, "a join's rows, or the pairs that it compares, over the rows of both its sides")
	smallSideMB   = measure.Define(rules.MissedBroadcast.ID, "max-mb", 100, "the largest side to broadcast, in memory")
	sideRatio     = measure.Define(rules.MissedBroadcast.ID, "ratio", 10, "the large side over the small one")
	largeBuildMB  = measure.Define(rules.LargeBroadcast.ID, "min-mb", 1024, "the size in memory from which any broadcast is large")
	largerBuildMB = measure.Define(rules.LargeBroadcast.ID, "larger-side-mb", 64, "the same, if it has more rows than the other side")
)

// The most, in milliseconds, that a row is taken to cost.
const (
	perJoinedRow   = 2e-3
	perPair        = 0.2e-3
	perShuffledRow = 5e-3
)

// pageRows is too few to fill a page of memory. Spark gives a broadcast's size in whole pages, of up to 64 MB.
const pageRows = 100_000

// side names what one side of a join comes from.
func side(o *sqlplan.Operator, otherwise string) string {
	for o.Kind != sqlplan.Scan && o.Kind != sqlplan.Join && len(o.Children) > 0 {
		o = o.Children[0]
	}
	if o.Kind == sqlplan.Scan && o.Data.Name() != o.Data.Format {
		return short(o.Data.Name())
	}
	return otherwise
}

func joinFact(o *sqlplan.Operator) finding.Fact {
	f := fact("join", "%s, %s", o.Name, o.JoinType)
	if len(o.Columns) > 0 {
		f.Value += ", on " + words.Some(o.Columns, 4)
	}
	return f
}

// joins visits those of the application's own code that have two sides.
func (r *run) joins(visit func(step int, s *eventlog.Stage, join *sqlplan.Operator)) {
	r.operators(sqlplan.Join, func(step int, s *eventlog.Stage, o *sqlplan.Operator) {
		if len(o.Children) >= 2 && s.Call.Library == "" {
			visit(step, s, o)
		}
	})
}

func (r *run) explodingJoins() (faults []planFault) {
	r.joins(func(step int, s *eventlog.Stage, o *sqlplan.Operator) {
		left, right := o.Children[0].InputRows(), o.Children[1].InputRows()
		if left <= 0 || right <= 0 {
			return
		}
		in, pairs := float64(left+right), float64(left)*float64(right)
		// Each task of a CartesianProduct reads a partition of each side, so that every row is counted many times.
		recounted := o.EveryPair && o.Children[0].Kind != sqlplan.Broadcast && o.Children[1].Kind != sqlplan.Broadcast
		if recounted {
			pairs /= float64(max(s.NumTasks, 1))
		}
		var f finding.Finding
		var saved eventlog.Millis
		switch least := r.Thresholds.Of(growth) * in; {
		case o.EveryPair && pairs >= least:
			f = rules.ExplodingJoin.New(nowhere, "a join in %s has no key, and compares about %.0f pairs of rows", s.Title(), pairs)
			f.Fixes = []finding.Fix{measure.Fix("Give the join an equality to match on; for a range, join on a coarse bucket of the value as well")}
			if o.JoinType == "LeftAnti" {
				f.Fixes = slices.Insert(f.Fixes, 0, measure.Fix("If it is a NOT IN, write NOT EXISTS, which differs only where a value is null"))
			} else if float64(o.Rows) >= 0.99*pairs {
				f.Fixes = []finding.Fix{measure.Fix("It keeps every pair. If that is not meant, add the condition that the join lacks")}
			}
			saved = atMostOf(s, 0.9, pairs*perPair+float64(max(o.Rows, 0))*perJoinedRow)
		case !o.EveryPair && float64(o.Rows) >= least:
			f = rules.ExplodingJoin.New(nowhere, "a join in %s gives %s times the rows that it takes", s.Title(), words.Number(float64(o.Rows)/in))
			f.Fixes = []finding.Fix{measure.Fix("Keys repeat on both sides: aggregate or deduplicate one side by the key first, or add the column that the key lacks")}
			saved = atMostOf(s, 0.9*(1-in/float64(o.Rows)), float64(o.Rows)*perJoinedRow)
		default:
			return
		}
		f.Facts = []finding.Fact{joinFact(o)}
		if !recounted {
			f.Facts = append(f.Facts, fact("rows in", "%d from %s, and %d from %s", left, side(o.Children[0], "the left"), right, side(o.Children[1], "the right")))
		}
		if o.Rows >= 0 {
			f.Facts = append(f.Facts, fact("rows out", "%d", o.Rows))
		}
		faults = append(faults, inStep(step, saved, f))
	})
	return faults
}

// canBroadcast says whether the left side (0) or the right (1) of a join may be the one that is sent.
func canBroadcast(join *sqlplan.Operator, side int) bool {
	types := [2][]string{{"Inner", "Cross", "RightOuter"}, {"Inner", "Cross", "LeftOuter", "LeftSemi", "LeftAnti", "ExistenceJoin"}}
	return !join.EveryPair && slices.Contains(types[side], join.JoinType)
}

// lopsided finds a join's small side, and the shuffle of its large one that a broadcast would spare.
func (r *run) lopsided(join *sqlplan.Operator) (small, large *sqlplan.Operator) {
	if len(join.Children) < 2 {
		return nil, nil
	}
	for i := range 2 {
		small, large = join.Children[i].Exchange(), join.Children[1-i].Exchange()
		if small == nil || large == nil || large.Kind != sqlplan.Shuffle || large.Placed || !canBroadcast(join, i) {
			continue
		}
		// Adaptive execution broadcasts only after both sides have been shuffled.
		if small.Kind == sqlplan.Broadcast {
			if len(small.Children) == 0 || small.Children[0].Kind != sqlplan.Shuffle {
				continue
			}
			small = small.Children[0]
		}
		fits := small.Bytes >= 0 && float64(small.Bytes) <= r.Thresholds.Of(smallSideMB)*(1<<20)
		if fits && large.Bytes > 0 && float64(large.Bytes) >= r.Thresholds.Of(sideRatio)*float64(small.Bytes) {
			return small, large
		}
	}
	return nil, nil
}

func broadcastFix(small *sqlplan.Operator) finding.Fix {
	return measure.Costing(measure.Fix("Broadcast %s, with broadcast(df) or the hint /*+ BROADCAST(t) */", side(small, "the small side")),
		words.Bytes(small.Bytes)+" or more in the driver and in each executor, so it must stay small")
}

func (r *run) missedBroadcasts() (faults []planFault) {
	const threshold = "spark.sql.autoBroadcastJoinThreshold"
	writer := map[*sqlplan.Operator]int{}
	r.operators(sqlplan.Shuffle, func(step int, _ *eventlog.Stage, o *sqlplan.Operator) { writer[o] = step })
	r.joins(func(step int, s *eventlog.Stage, o *sqlplan.Operator) {
		small, large := r.lopsided(o)
		if small == nil {
			return
		}
		f := rules.MissedBroadcast.New(nowhere, "%s shuffles %s to join it with %s", s.Title(), words.Bytes(large.Bytes), words.Bytes(small.Bytes))
		f.Facts = []finding.Fact{
			joinFact(o), fact("sides", "%s, and %s; the sizes are in memory", side(large, "the large one"), side(small, "the small one")), r.conf.Fact(threshold),
		}
		f.Notes = []string{"The cost takes the shuffle to be up to half of the stage that writes it, and of the stage that sorts and joins it."}
		f.Fixes = []finding.Fix{broadcastFix(small)}
		most := max(float64(large.InputRows())*perShuffledRow, float64(large.Bytes)/usualRate) / 2
		fault := inStep(step, atMostOf(s, 0.5, most), f)
		if at, ok := writer[large]; ok {
			fault.saved[at] = atMostOf(r.plan.steps[at].stage, 0.5, most)
		}
		faults = append(faults, fault)
	})
	return faults
}

func (r *run) largeBroadcasts() (faults []planFault) {
	seen, sides := map[*sqlplan.Operator]bool{}, [2]string{"the left side", "the right side"}
	r.joins(func(step int, s *eventlog.Stage, o *sqlplan.Operator) {
		for i := range 2 {
			sent, other := o.Children[i], o.Children[1-i]
			// A join with no key has no better way to run.
			if sent.Kind != sqlplan.Broadcast || sent.Millis <= 0 || seen[sent] || o.EveryPair {
				continue
			}
			seen[sent] = true
			mb := float64(sent.Bytes) / (1 << 20)
			larger := other.InputRows() >= 0 && sent.InputRows() > max(other.InputRows(), pageRows)
			if mb < r.Thresholds.Of(largeBuildMB) && !(larger && mb >= r.Thresholds.Of(largerBuildMB)) {
				continue
			}
			f := rules.LargeBroadcast.New(nowhere, "%s waited for the driver to build a broadcast of %s", s.Title(), words.Bytes(sent.Bytes))
			f.Facts = []finding.Fact{joinFact(o), fact("broadcast", "%s, built and sent in %s", side(sent, sides[i]), span(eventlog.Millis(sent.Millis)))}
			if larger {
				f.Facts = append(f.Facts, fact("rows", "%d, against %d on the other side", sent.InputRows(), other.InputRows()))
			}
			if larger && canBroadcast(o, 1-i) {
				f.Fixes = []finding.Fix{measure.Fix("Broadcast %s in its place", side(other, sides[1-i]))}
			} else {
				note(&f, "Look at whether the join needs all its rows and columns. Without the broadcast, the driver is spared, but both sides are shuffled, which can take longer.")
			}
			// The driver also waits for the tasks that collect it, which a shuffle would need as well.
			faults = append(faults, planFault{step: step, driver: eventlog.Millis(sent.Millis), finding: f})
		}
	})
	return faults
}
