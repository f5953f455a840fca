package whatif

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/yarndoc/yarndoc/sim"
)

// Unlimited stands for a number of runs that nothing bounds.
const Unlimited = math.MaxInt

// MaxLaunchers bounds how many launchers are played when runs overlap.
const MaxLaunchers = 2048

// flood is how many launchers are submitted to find a limit that counts those
// that wait as well as those that run.
const flood = 512

// question is whether a set deadlocks in the orders that an effort tries.
type question struct {
	effort Effort
	// set is its keyOf.
	set string
}

// answer has no run in it until one is asked for: to explain a deadlock costs
// more than to find it, and a search needs only yes or no.
type answer struct {
	effort Effort
	stuck  bool
	// rejected is true if a glance ended with an application refused.
	rejected bool
	err      error
	// set is the one that deadlocked, and end the end of its run. Each is kept only if it is small.
	set []sim.App
	end *sim.Result
}

// smallRun is the most applications and queues in a set or an end that is remembered.
// The many small ones are asked for again and again; the large would fill memory.
const smallRun = 128

// Deadlock returns the end of a run in which one of the sets deadlocks, or nil.
// Package sim searches for the deadlock and detects it; the Model asks and remembers.
// Equal sets share the result, so the names of its applications mean nothing,
// and AppResult.Entry counts in the order that Sorted gives.
func (m *Model) Deadlock(sets ...[]sim.App) *sim.Result {
	for _, set := range sets {
		a := m.ask(set)
		if !a.stuck {
			continue
		}
		if a.end != nil {
			return a.end
		}
		played := a.set
		if played == nil {
			played = appsOf(m.session.shapes.kinds(set))
		}
		end := m.explain(a.effort, played)
		if end == nil {
			continue
		}
		if len(end.Apps)+len(end.Queues) <= smallRun {
			a.end = end
		}
		return end
	}
	return nil
}

// Stuck reports whether one of the sets deadlocks.
func (m *Model) Stuck(sets ...[]sim.App) bool {
	return slices.ContainsFunc(sets, func(set []sim.App) bool { return m.ask(set).stuck })
}

// ask also counts a deadlock that a glance has found before, as the search
// does not try that very order.
func (m *Model) ask(set []sim.App) *answer {
	kinds := m.session.shapes.kinds(set)
	a := m.remember(m.effort, kinds)
	if glanced := m.answers[question{Glance, keyOf(kinds)}]; !a.stuck && glanced != nil {
		return glanced
	}
	return a
}

func (m *Model) stallsAtOnce(set []sim.App) bool {
	return m.remember(Glance, m.session.shapes.kinds(set)).stuck
}

func (m *Model) remember(effort Effort, kinds []kind) *answer {
	q := question{effort, keyOf(kinds)}
	a := m.answers[q]
	if a == nil {
		a = &answer{effort: effort}
		set := appendApps(m.session.played[:0], kinds)
		m.session.played = set
		m.probe(a, set)
		if a.stuck && len(set) <= smallRun {
			a.set = slices.Clone(set)
		}
		m.answers[q] = a
	}
	m.fail(a.err)
	return a
}

// probe plays a sorted set only to learn how it ends.
func (m *Model) probe(a *answer, set []sim.App) {
	switch {
	case a.effort == Glance:
		verdict, err := m.Sim.Verdict(m.session.ctx, allAtOnce(set))
		a.stuck, a.rejected, a.err = verdict == sim.Deadlock, verdict == sim.Rejected, cmp.Or(err, m.session.ctx.Err())
	case len(set) > 0:
		a.stuck, a.err = m.Sim.CanDeadlock(m.session.ctx, set, a.effort == Thorough)
	}
}

// Overflows reports whether YARN rejects an application when so many runs of
// one of the sets start at once, though it admits each alone.
func (m *Model) Overflows(sets [][]sim.App, runs int) bool {
	runs = min(runs, max(MaxLaunchers/max(Widest(sets), 1), 1))
	return slices.ContainsFunc(Overlap(sets, runs), func(set []sim.App) bool {
		return m.remember(Glance, m.session.shapes.kinds(set)).rejected
	})
}

// explain plays a sorted set again, for the end of the run that deadlocks, or nil.
func (m *Model) explain(effort Effort, set []sim.App) *sim.Result {
	if effort == Glance {
		r := m.run(allAtOnce(set))
		if r == nil || r.Verdict != sim.Deadlock {
			return nil
		}
		return r
	}
	find := m.Sim.FindDeadlock
	if effort == Likely {
		find = m.Sim.FindLikelyDeadlock
	}
	w, err := find(m.session.ctx, set)
	if w == nil {
		m.fail(err)
		return nil
	}
	for i := range w.Result.Apps {
		a := &w.Result.Apps[i]
		a.Entry = w.Order[a.Entry]
	}
	return w.Result
}

// Sorted returns a set in the order in which Deadlock plays it.
func Sorted(set []sim.App) []sim.App { return appsOf(shapes{}.kinds(set)) }

// allAtOnce is the one order that a glance tries: every launcher is submitted
// together, and has time to start before any submits its job. It changes the set.
func allAtOnce(set []sim.App) sim.Workload {
	for i := range set {
		set[i].ChildAfter = 3 * (len(set) + 2)
	}
	return sim.Workload{Apps: set}
}

// Cause returns the wait that best explains a deadlock, and the application
// that has it. The wait is nil if the result has none, or if there is no result,
// as after an interrupt.
func Cause(r *sim.Result) (*sim.AppResult, *sim.Wait) {
	if r == nil {
		return nil, nil
	}
	for _, i := range r.Cycle {
		if a := &r.Apps[i]; a.Wait != nil {
			return a, a.Wait
		}
	}
	var first *sim.AppResult
	for i := range r.Apps {
		switch a := &r.Apps[i]; {
		case a.Wait == nil:
		case a.Wait.Never:
			return a, a.Wait
		case first == nil:
			first = a
		}
	}
	if first == nil {
		return nil, nil
	}
	return first, first.Wait
}

// Reach is how many overlapping runs a cluster bears.
type Reach struct {
	// Deadlocks is the fewest runs that deadlock, or 0 if none was found.
	Deadlocks int
	// Tried is then the most runs that the answer covers. It is the limit that
	// was asked for if more launchers could only wait their turn.
	Tried int
}

// Runs finds the fewest overlapping runs, up to limit, at which the sets of
// one run deadlock.
func (m *Model) Runs(sets [][]sim.App, limit int) Reach {
	overlap := func(runs int) [][]sim.App { return Overlap(sets, runs) }
	width := Widest(sets)
	switch {
	case width == 0:
		return Reach{Tried: limit}
	case m.Stuck(sets...):
		return Reach{Deadlocks: 1}
	case limit == 1:
		return Reach{Tried: 1}
	}
	full, most := m.saturation(sets), max(MaxLaunchers/width, 1)
	tried := min(limit, full, most)
	if runs := m.leastStuck(2, tried, overlap); runs > 0 {
		return Reach{Deadlocks: runs}
	}
	if tried < min(limit, full) {
		return Reach{Tried: tried}
	}
	if many := min(limit, flood/width); many > tried && slices.ContainsFunc(Overlap(sets, many), m.stallsAtOnce) {
		return Reach{Deadlocks: m.leastStuck(tried+1, many, overlap)}
	}
	return Reach{Tried: limit}
}

// leastStuck returns the least n from low to high whose sets deadlock, or 0.
// Showing that a tight fit is safe takes hundreds of orders, so one order finds
// the likely answer, and the full search is for the step below it.
func (m *Model) leastStuck(low, high int, sets func(n int) [][]sim.App) int {
	stuck := func(n int) bool { return m.Stuck(sets(n)...) }
	likely := Least(low, high, func(n int) bool { return slices.ContainsFunc(sets(n), m.stallsAtOnce) })
	if likely > 0 {
		high = likely - 1
	}
	// The answer is seldom far below the likely one, so count down from it to the
	// first number that is safe.
	safe := Least(1, high-low+1, func(below int) bool { return !stuck(high + 1 - below) })
	switch {
	case high < low || safe == 1:
		return likely
	case safe == 0:
		return low
	}
	return high + 2 - safe
}

// saturation is a number of runs at which more launchers of every shape are
// submitted than can run at once.
func (m *Model) saturation(sets [][]sim.App) int {
	runs := 1
	for _, set := range sets {
		for _, k := range m.session.shapes.kinds(set) {
			runs = max(runs, m.AtOnce(k.first())/k.count+2)
		}
	}
	return runs
}

// AtOnce counts the launchers of one shape whose AMs the idle cluster starts
// while none of them ends. It counts no further than MaxLaunchers.
func (m *Model) AtOnce(launcher sim.App) int {
	const long = 1 << 20
	launcher.Child, launcher.Detach, launcher.Duration = nil, false, 2*long
	launcher.At, launcher.After = 0, nil
	shape := ShapeOf(launcher)
	if n, ok := m.atOnce[shape]; ok {
		return n
	}
	started := 0
	for count := 32; count <= MaxLaunchers; count *= 4 {
		r := m.run(sim.Workload{Apps: slices.Repeat([]sim.App{launcher}, count), Until: long, Explain: []int{}})
		if r == nil {
			return MaxLaunchers
		}
		started = 0
		for _, a := range r.Apps {
			if a.Start != sim.None {
				started++
			}
		}
		if started < count {
			break
		}
	}
	m.atOnce[shape] = started
	return started
}

// Smallest returns the fewest launchers out of one of the sets that deadlock,
// or nil. Any fewer are safe.
func (m *Model) Smallest(sets [][]sim.App) []sim.App {
	var smallest []sim.App
	for _, set := range sets {
		if !m.Stuck(set) {
			continue
		}
		if smallest == nil || len(set) < len(smallest) {
			smallest = set
		}
		for _, order := range m.Orders(set) {
			if n := m.leastStuck(1, len(smallest)-1, func(n int) [][]sim.App { return [][]sim.App{order[:n]} }); n > 0 {
				smallest = order[:n]
			}
		}
	}
	return smallest
}

// maxOrders bounds the shapes that Orders puts first.
const maxOrders = 6

// Orders arranges a set so that its first few are the most dangerous: the
// largest launchers first, and then each other shape first in turn.
func (m *Model) Orders(set []sim.App) [][]sim.App {
	all := m.session.shapes.kinds(set)
	slices.SortStableFunc(all, func(a, b kind) int {
		return cmp.Compare(m.Held(b.first()).MemoryMB, m.Held(a.first()).MemoryMB)
	})
	var orders [][]sim.App
	for first := range min(len(all), maxOrders) {
		orders = append(orders, appsOf(slices.Concat(all[first:first+1], all[:first], all[first+1:])))
	}
	return orders
}

// Least returns the least n from low to high for which ok holds, or 0. It takes
// ok to hold from there on, and tries small numbers first, as they cost least.
// low must be positive.
func Least(low, high int, ok func(int) bool) int {
	for step := 1; low <= high; step *= 2 {
		n := low + min(step-1, high-low)
		if ok(n) {
			return low + sort.Search(n-low, func(i int) bool { return ok(low + i) })
		}
		low = n + 1
	}
	return 0
}
