package stuck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/evidence"
	"github.com/yarndoc/yarndoc/internal/fixes"
	"github.com/yarndoc/yarndoc/internal/live"
	"github.com/yarndoc/yarndoc/internal/probe"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/words"
	"github.com/yarndoc/yarndoc/sim"
)

const (
	// remedyBudget bounds the search, in applications and nodes played. It is a
	// count and not a time, so that a snapshot gives the same answer anywhere.
	remedyBudget = 300_000
	// maxKills is the most that anyone would paste, and maxTargets the most
	// queues to which a move is tried.
	maxKills, maxTargets = 25, 6
	// maxMoves is few, since what several moves do depends on their timing.
	maxMoves = 3
	// maxLaunchers bounds the search for a lasting fix, and so does maxLastingNodes.
	maxLaunchers, maxLastingNodes = 64, 1000
)

// run plays a variant, or returns nil if the budget is spent.
func (j *judge) run(s *sim.Simulator, v live.Variant, until int) *outcome {
	if j.budget <= 0 {
		return nil
	}
	w := j.model.Workload(v)
	w.Until = until
	j.budget -= 100 + len(w.Apps) + len(j.model.Nodes)/4
	r, err := s.Run(j.ctx, w)
	if err != nil {
		return nil
	}
	return newOutcome(r)
}

// soon plays the next few seconds, in which nothing ends.
func (j *judge) soon(s *sim.Simulator, v live.Variant) *outcome { return j.run(s, v, fewSeconds) }

// served reports whether an application got what it waits for.
func (j *judge) served(o *outcome, a *evidence.App) bool {
	if !a.HasAM() {
		return o.app(a.ID).Start != sim.None
	}
	return o.app(a.ID).Held.MemoryMB > j.now.app(a.ID).Held.MemoryMB
}

// search looks for the ways out of one cause.
type search struct {
	*judge
	*cause
	// target is the application that must be freed.
	target *evidence.App
	// before is how things end with no remedy.
	before *outcome
	// wholly asks that a remedy also free the rest of the deadlock.
	wholly bool
}

// try plays a remedy. It works if it frees the target and leaves nothing stuck
// that would have ended. Otherwise left is what still holds the target, if known.
func (s *search) try(simulator *sim.Simulator, v live.Variant) (result string, left *sim.Wait, ok bool) {
	v.Explain = []string{s.target.ID}
	if s.verdict == Waiting {
		o := s.soon(simulator, v)
		if o == nil {
			return "", nil, false
		}
		if !s.served(o, s.target) {
			return "", o.app(s.target.ID).Wait, false
		}
	}
	v.Drain, v.Tasks, v.Keep = true, true, []string{s.target.ID}
	end := s.run(simulator, v, 0)
	if end == nil || end.Verdict == sim.Unfinished || end.app(s.target.ID).State == sim.Failed {
		return "", nil, false
	}
	if end.remains(s.target.ID) {
		return "", end.app(s.target.ID).Wait, false
	}
	remaining := 0
	for _, a := range end.Apps {
		if !end.remains(a.Name) || s.App(a.Name) == nil {
			continue
		}
		sameQueue := a.Queue == s.before.app(s.target.ID).Queue || slices.Contains(s.holders, a.Name)
		if remaining++; !s.before.remains(a.Name) || s.wholly && sameQueue {
			return "", nil, false
		}
	}
	switch {
	case s.verdict == Waiting:
		return s.target.ID + " is served within seconds", nil, true
	case remaining > 0:
		return fmt.Sprintf("frees %s, but leaves %d stuck", s.target.ID, remaining), nil, true
	}
	return "every application finishes", nil, true
}

// cure adds to a cause the remedies that work in the model, the mildest first.
func (j *judge) cure(c *cause) {
	s := &search{judge: j, cause: c, target: c.blocked}
	if s.before = j.run(j.model.Sim, live.Variant{Drain: true, Tasks: true, Keep: []string{c.blocked.ID}, Explain: []string{}}, 0); s.before == nil {
		return
	}
	var found []finding.Fix
	// Each kind of remedy gets its part of the budget, and passes on the rest.
	kinds := []func() []finding.Fix{s.move, s.widen, s.kill}
	if j.model.Ambiguous(c.blocked.Queue) {
		// Only an application's end is sure to free both limits.
		kinds = kinds[2:]
		c.findings[0].Notes = append(c.findings[0].Notes, "Its user's maxRunningApps would look the same as this AM share; see below.")
	}
	for i, kind := range kinds {
		saved := j.budget - j.budget/(len(kinds)-i)
		j.budget -= saved
		s.wholly = c.cycle != nil
		ways := kind()
		if s.wholly && len(ways) == 0 {
			s.wholly = false
			ways = kind()
		}
		found, s.wholly = append(found, ways...), false
		if j.budget <= 0 && !slices.Contains(c.findings[0].Notes, cutShort) {
			c.findings[0].Notes = append(c.findings[0].Notes, cutShort)
		}
		j.budget = max(j.budget, 0) + saved
	}
	if len(found) == 0 && c.verdict == Stuck {
		found = append(found, s.giveUp())
	}
	c.findings[0].Fixes = slices.Concat(found, s.lasting())
	s.blameNodes()
}

const cutShort = "On a cluster of this size, not every remedy was tried."

func (s *search) giveUp() finding.Fix {
	summary := "Kill it, and submit it again once the cause is gone"
	switch s.wait.Limit {
	case finding.FitsNoNode:
		summary = "Kill it and ask for less, or add a node that is large enough"
	case finding.EmptyLabel:
		summary = "Give a node the label with `yarn rmadmin -replaceLabelsOnNode`, or kill it and submit it without one"
	default:
	}
	return finding.Fix{Summary: summary, Commands: []string{words.Command("yarn", "application", "-kill", s.target.ID)}}
}

// blameNodes names unhealthy nodes where their return would free the target.
// They come first where they are the deeper cause.
func (s *search) blameNodes() {
	sick := len(s.unhealthy())
	if sick == 0 {
		return
	}
	s.budget = max(s.budget, 1+len(s.Apps)+len(s.Nodes)+100)
	healed, guessed := s.healed()
	simulator, err := sim.New(healed)
	if err != nil {
		return
	}
	result, _, ok := s.try(simulator, live.Variant{Refreshed: true})
	if !ok {
		if s.wait.Limit == finding.FitsNoNode && guessed {
			s.findings = append(s.findings, s.unhealthyFinding(finding.Warning, "; their sizes are not shown, and one may be large enough"))
		}
		return
	}
	f := s.unhealthyFinding(s.findings[0].Severity, ", and with them the cluster would have room")
	if guessed {
		result += ", if those nodes are as large as the others"
	}
	for i := range f.Fixes {
		f.Fixes[i].Checked, f.Fixes[i].Result = true, result
	}
	at := len(s.findings)
	if s.wait.Never || sick >= len(s.model.Nodes) && s.cycle == nil {
		at = 0
	}
	s.findings = slices.Insert(s.findings, at, f)
}

// move sends the target to another queue, which loses no work. Where the rest
// of a deadlock needs it, as few of the other jobs go along as will do.
func (s *search) move() []finding.Fix {
	from := s.model.Queue(s.target.Queue)
	// Capacity goes on holding back a moved application that max-parallel-apps held.
	// A reservation holds its node against every queue.
	if from == nil || s.target.Working() || from.Capacity != nil && s.wait.Limit == finding.MaxRunningApps || s.Metrics.Reserved.MemoryMB > 0 && s.cycle == nil {
		return nil
	}
	ids := []string{s.target.ID}
	for i := range s.Apps {
		a := &s.Apps[i]
		if l := s.families.Of[a.ID]; s.wholly && l != nil && l.App != a && a != s.target && a.Queue == s.target.Queue && !a.Working() && len(ids) < maxMoves {
			ids = append(ids, a.ID)
		}
	}
	for _, q := range s.otherQueues(from.Path) {
		name, results := s.model.Spelling(q.Path), map[int]string{}
		n := probe.Least(1, len(ids), func(n int) (ok bool) {
			moved := map[string]string{}
			for _, id := range ids[:n] {
				moved[id] = name
			}
			results[n], _, ok = s.try(s.model.Sim, live.Variant{Moved: moved})
			return ok
		})
		if n == 0 {
			continue
		}
		fix := finding.Fix{
			Summary: fmt.Sprintf("Now: move %s to %s", words.Count(n, "application"), q.Path), Checked: true, Result: results[n],
			Cost: "that queue's share is used, and its ACL must let " + s.target.User + " in",
		}
		for _, id := range ids[:n] {
			fix.Commands = append(fix.Commands, words.Command("yarn", "application", "-movetoqueue", id, "-queue", name))
		}
		return []finding.Fix{fix}
	}
	return nil
}

// otherQueues lists the open leaves with the most room.
func (s *search) otherQueues(from string) []sim.QueueState {
	queues := slices.DeleteFunc(slices.Clone(s.now.Queues), func(q sim.QueueState) bool {
		shown := s.model.Queue(q.Path)
		return !q.Leaf || shown == nil || q.Path == from || shown.State != "" && shown.State != "RUNNING"
	})
	slices.SortStableFunc(queues, func(a, b sim.QueueState) int {
		return cmp.Or(cmp.Compare(b.Max.MemoryMB-b.Used.MemoryMB, a.Max.MemoryMB-a.Used.MemoryMB), cmp.Compare(b.Share.MemoryMB, a.Share.MemoryMB))
	})
	return queues[:min(len(queues), maxTargets)]
}

var refresh = []string{"yarn rmadmin -refreshQueues"}

// widen raises the limit by the least that works.
func (s *search) widen() []finding.Fix {
	if s.model.Queued(s.target.ID) {
		if result, _, ok := s.try(s.model.Sim, live.Variant{Refreshed: true}); ok {
			return []finding.Fix{{
				Summary: "Now: have the scheduler look again, as the limit has grown since it last did",
				Checked: true, Result: result, Commands: refresh,
			}}
		}
	}
	var result string
	cure, found := fixes.Widen(s.model.Cluster, s.wait, func(changes []cluster.Change) (*sim.Wait, bool) {
		if s.budget <= 0 {
			return nil, false
		}
		simulator, err := sim.New(s.model.Cluster.With(changes...))
		if err != nil {
			return nil, false
		}
		said, left, ok := s.try(simulator, live.Variant{Refreshed: true})
		if ok {
			result = said
		}
		return left, ok
	})
	if !found {
		if s.wait.Limit == finding.AMLimit && s.budget > 0 && len(s.wait.Knobs) > 0 && !s.wholly {
			f := &s.findings[0]
			f.Notes = append(f.Notes, "A larger AM share was tried, and does not help: more AMs get in, and their tasks find no room.")
		}
		return nil
	}
	cure.Summary, cure.Result = "Now: "+words.LowerFirst(cure.Summary), result
	if cure.Needs == finding.Refresh {
		cure.Commands = refresh
	}
	return []finding.Fix{cure.Fix}
}

// kill finds few applications whose end frees the target: one if one will do,
// else the shortest run of the best victims from which none can be spared.
func (s *search) kill() []finding.Fix {
	var result string
	works := func(ids []string) bool {
		said, _, ok := s.try(s.model.Sim, live.Variant{Killed: ids})
		if ok {
			result = said
		}
		return ok
	}
	holders, ahead := s.victims()
	var killed []string
	seen := map[string]bool{}
	for _, a := range holders {
		if k := fmt.Sprint(s.kind(a), a.Allocated); !seen[k] && len(seen) < 8 && killed == nil {
			if seen[k] = true; works([]string{a.ID}) {
				killed = []string{a.ID}
			}
		}
	}
	// What waits ahead of the target would take the room first.
	for _, order := range [][]*evidence.App{holders, slices.Concat(ahead, holders)} {
		ids := idsOf(order[:min(len(order), maxKills)])
		if len(killed) == 1 || len(ids) < 2 {
			continue
		}
		n := probe.Least(2, len(ids), func(n int) bool { return works(ids[:n]) })
		ids = ids[:n]
		for i := n - 2; i >= 0; i-- {
			if fewer := slices.Delete(slices.Clone(ids), i, i+1); works(fewer) {
				ids = fewer
			}
		}
		if n > 0 && (killed == nil || len(ids) < len(killed)) {
			killed = ids
		}
	}
	if killed == nil {
		return nil
	}
	if s.budget > 0 {
		works(killed)
	}
	fix := finding.Fix{Summary: "Now: kill " + words.Count(len(killed), "application"), Checked: true, Result: result, Cost: "the work done so far is lost"}
	for _, id := range killed {
		fix.Commands = append(fix.Commands, words.Command("yarn", "application", "-kill", id))
		if s.families.Of[id] != nil {
			fix.Cost = "the Oozie action fails, and its workflow takes the error path, which may end its other actions too"
		}
	}
	return []finding.Fix{fix}
}

// victims lists the holders, those that free most first and then those with the
// least to lose; and the applications that wait ahead of the target.
func (s *search) victims() (holders, ahead []*evidence.App) {
	own := s.families.Of[s.target.ID]
	spared := func(a *evidence.App) bool { return a == nil || a == s.target || own != nil && a == own.App }
	for _, id := range s.holders {
		if a := s.App(id); !spared(a) {
			holders = append(holders, a)
		}
	}
	frees := func(a *evidence.App) int64 {
		switch s.wait.Limit {
		case finding.AMLimit:
			return s.now.app(a.ID).AM.MemoryMB
		case finding.MaxRunningApps:
			return 1
		default:
			return a.Allocated.MemoryMB
		}
	}
	sibling := func(a *evidence.App) int {
		if l := s.families.Of[a.ID]; l != nil && own != nil && l.Workflow == own.Workflow {
			return 1
		}
		return 0
	}
	slices.Reverse(holders)
	slices.SortStableFunc(holders, func(a, b *evidence.App) int {
		return cmp.Or(cmp.Compare(frees(b), frees(a)), sibling(a)-sibling(b), cmp.Compare(a.MemorySeconds, b.MemorySeconds))
	})
	for i := range s.Apps {
		a := &s.Apps[i]
		if a == s.target {
			break
		}
		if !spared(a) && !a.HasAM() && a.Queue == s.target.Queue && len(ahead) < maxKills && !slices.Contains(s.holders, a.ID) {
			ahead = append(ahead, a)
		}
	}
	return holders, ahead
}

// lasting is the best of lint's cures for the launchers that deadlocked.
func (s *search) lasting() []finding.Fix {
	launchers := s.model.Launchers(s.holders)
	if s.findings[0].Rule != rules.LauncherDeadlock.ID || len(launchers) == 0 {
		return nil
	}
	untried := []finding.Fix{{Summary: "For good: give launchers their own queue; `yarndoc lint` on the workflows finds its size"}}
	c, err := cluster.Load(s.model.Options())
	if err != nil || len(launchers) > maxLaunchers || len(s.model.Nodes) > maxLastingNodes {
		return untried
	}
	model := probe.New(s.ctx, c)
	if model.Sim == nil {
		return untried
	}
	advice, err := fixes.Find(fixes.Seen(model, launchers))
	if err != nil || len(advice.Cures) == 0 {
		return untried
	}
	best := advice.Cures[0].Fix
	best.Summary, best.Edits = "For good: "+words.LowerFirst(best.Summary), nil
	return []finding.Fix{best}
}
