package sim

import "github.com/yarndoc/yarndoc/sim/internal/yarn"

// maxExplained bounds the waits that are explained at the end of a run, as each
// may list every other application.
const maxExplained = 2000

func (e *engine) result(why string) *Result {
	r := &Result{Verdict: e.verdict(why), Why: why, Total: e.world.Total, Used: e.world.Used}
	if r.Verdict == Deadlock {
		e.world.Now = e.lastChange // how long the timers went on after that is of no account
	}
	r.Apps = e.appResults()
	for i := range r.Apps {
		r.Makespan = max(r.Makespan, r.Apps[i].Finish, r.Apps[i].Submit)
	}
	for _, q := range e.sched.Queues() {
		r.Queues = append(r.Queues, QueueState(q))
	}
	e.explainWaits(r)
	switch r.Verdict {
	case Deadlock:
		r.Makespan, r.Cycle = e.lastChange, cycleAmong(r.Apps, upTo(len(r.Apps)))
	case Unfinished:
		r.Makespan = e.world.Now
	default:
	}
	return r
}

func (m *master) index() int {
	if m == nil {
		return None
	}
	return m.app.ID - 1
}

func (m *master) result() AppResult {
	r := AppResult{
		Name: m.app.Name, User: m.app.User, Queue: m.app.Queue, State: Accepted,
		Entry: m.entry, Parent: m.parent.index(), Child: m.child.index(),
		Submit: m.app.Submitted, Start: m.start, Finish: m.finish,
		AM: m.app.AMSize, ContainerSize: m.containerSize, Held: m.app.Used,
		Granted: m.granted, Preempted: m.preempted, Attempts: m.attempts,
		Refusal: (*Refusal)(m.refusal), MemorySeconds: m.memorySeconds(), MapReduce: m.jobResult(),
	}
	switch {
	case m.killed:
		r.State = Killed
	case m.refusal != nil:
		r.State = Failed
	case m.finish != None:
		r.State = Finished
	case m.registered:
		r.State = Running
	}
	if m.attempts == 0 {
		r.Queue, r.AM = m.app.Requested, yarn.Resource{}
	}
	return r
}

// explainWaits starts with the applications that others can be waiting for.
func (e *engine) explainWaits(r *Result) {
	explained, wanted := 0, map[int]bool{}
	for _, entry := range e.workload.Explain {
		wanted[entry] = true
	}
	for _, awaited := range []bool{true, false} {
		for m := range e.unarchived() {
			askedAbout := e.workload.Explain == nil || wanted[m.entry]
			mayBeAwaited := m.registered || m.parent != nil
			if !m.waits() || !askedAbout || mayBeAwaited != awaited {
				continue
			}
			explained++
			if explained > maxExplained {
				return
			}
			r.Apps[m.index()].Wait = m.explainWait()
		}
	}
}

// waits reports whether a request of the application is unmet.
func (m *master) waits() bool { return !m.over() && m.app.NextAsk() != nil }

func (m *master) explainWait() *Wait {
	ask, b := m.app.NextAsk(), m.engine.sched.Explain(&m.app)
	w := &Wait{
		Limit: b.Limit, Name: b.Name, Queue: b.Queue, User: b.User, Resource: b.Resource,
		Size: ask.Size, ForAM: ask.Priority == yarn.AMPriority,
		Facts: b.Facts, Never: b.Never, Knobs: b.Knobs,
	}
	for _, holder := range b.Holders {
		w.Holders = append(w.Holders, holder.ID-1)
	}
	return w
}
