package stuck

import (
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/evidence"
	"github.com/yarndoc/yarndoc/internal/live"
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

// newSearch returns nil if the budget is spent.
func (j *judge) newSearch(c *cause, target *evidence.App) *search {
	before := j.run(j.model.Sim, live.Variant{Drain: true, Tasks: true, Keep: []string{target.ID}, Explain: []string{}}, 0)
	if before == nil {
		return nil
	}
	return &search{judge: j, cause: c, target: target, before: before}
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
	s := j.newSearch(c, c.blocked)
	if s == nil {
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
