package stuck

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/live"
	"github.com/yarndoc/yarndoc/internal/live/evidence"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/sim"
)

// keepsContainers is true of the engines whose containers outlast their tasks.
func keepsContainers(a *evidence.App) bool {
	return a.Type == "SPARK" || a.Type == "Apache Flink" || a.Type == "yarn-service"
}

// heldForGood returns the wait that is left of an application once all has
// ended but the long-lived ones. It is nil if the application gets to work.
func (j *judge) heldForGood(a, representative *evidence.App) *sim.Wait {
	if j.held == nil || !j.held.remains(a.ID) {
		return nil
	}
	end := j.held.app(a.ID)
	getsToWork := a.Working() || j.model.LongLived(a.ID) && end.Granted > 0
	wait := cmp.Or(end.Wait, j.held.app(representative.ID).Wait)
	if wait == nil || wait.Limit == "" || a.Served() || getsToWork && !live.NeedsAll(a) {
		return nil
	}
	return wait
}

// longLivedHolders is for an application that would be served if those that
// never end did. Otherwise it returns nil.
func (j *judge) longLivedHolders(a, representative *evidence.App) *cause {
	wait := j.heldForGood(a, representative)
	if wait == nil {
		return nil
	}
	others := slices.DeleteFunc(j.held.names(wait.Holders), func(id string) bool { return id == a.ID })
	c := &cause{verdict: Stuck, key: "held" + wait.Name, blocked: a, wait: wait, holders: others}
	limit := finding.New(string(wait.Limit), finding.Error, finding.Origin{}, "%s waits for %s, held back by %s", a.ID, wanted(a, wait), wait.Name)
	limit.Facts, limit.Queue = j.checkedFacts(a, wait), wait.Queue
	holders := j.longLivedBehind(a, wait)
	if len(holders) == 0 {
		limit.Notes = []string{"It cannot work without them, and the containers that it has do not end while it waits."}
		c.key, c.findings = c.key+a.ID, []finding.Finding{limit}
		return c
	}
	direct := make(map[string]bool, len(c.holders))
	for _, id := range c.holders {
		direct[id] = true
	}
	for _, h := range holders {
		if !direct[h.ID] {
			c.holders = append(c.holders, h.ID)
		}
	}
	c.findings, c.advice = []finding.Finding{j.holderFinding(holders, wait), limit}, j.waysToGiveBack(holders, a, wait)
	if young := slices.IndexFunc(holders, j.tooYoungToTell); young >= 0 {
		gap := rules.MissingEvidence.New(finding.Origin{}, "%s has only just started and does not answer, so it may be a batch job", holders[young].ID)
		c.findings = append(c.findings, gap.As(finding.GapDecisive))
		return c
	}
	c.outlook = " What holds its room does not end by itself."
	return c
}

// tooYoungToTell is true of an application that is taken for a stream by its type alone.
func (j *judge) tooYoungToTell(a *evidence.App) bool {
	h := j.model.Holder(a.ID)
	young := !a.Hidden() && a.Elapsed < cmp.Or(j.IdleAfter, live.DefaultIdleAfter).Milliseconds()
	return h.Presumed && h.Nature == live.Stream && young
}

// longLivedBehind follows a wait to the long-lived applications at its end, past
// holders that wait themselves. Those that hold most come first.
func (j *judge) longLivedBehind(a *evidence.App, wait *sim.Wait) (found []*evidence.App) {
	seen := map[int]bool{j.held.index[a.ID]: true}
	for next := slices.Clone(wait.Holders); len(next) > 0; next = next[1:] {
		if seen[next[0]] {
			continue
		}
		seen[next[0]] = true
		switch holder := &j.held.Apps[next[0]]; {
		case j.model.LongLived(holder.Name):
			found = append(found, j.App(holder.Name))
		case holder.Child != sim.None:
			next = append(next, holder.Child)
		case holder.Wait != nil:
			next = append(next, holder.Wait.Holders...)
		}
	}
	slices.SortStableFunc(found, func(x, y *evidence.App) int { return cmp.Compare(j.holds(y, wait), j.holds(x, wait)) })
	return found
}

func (j *judge) holderFinding(holders []*evidence.App, wait *sim.Wait) finding.Finding {
	who := fmt.Sprintf("%d applications that do not end by themselves hold", len(holders))
	if len(holders) == 1 {
		who = fmt.Sprintf("%s, %s, holds", holders[0].ID, j.nature(holders[0]))
	}
	f := rules.LongLivedHolder.New(finding.Origin{}, "%s the %s", who, words.RoomIn(wait.Name))
	f.Queue = wait.Queue
	var presumed []string
	for i, a := range holders {
		if j.model.Holder(a.ID).Presumed {
			presumed = append(presumed, a.ID)
		}
		if i < shownHolders {
			f.Facts = append(f.Facts, finding.Fact{Label: a.ID, Value: fmt.Sprintf("%d MB: %s, %s", j.holds(a, wait), j.title(a), j.doing(a))})
		}
	}
	if more := len(holders) - shownHolders; more > 0 {
		f.Facts = append(f.Facts, finding.Fact{Label: "and", Value: fmt.Sprintf("%d more", more)})
	}
	if len(presumed) > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("No engine answered for %s, so yarndoc goes by type, name and age. "+
			"If a batch job is at work there, the wait ends with it.", words.Some(presumed, 2)))
	}
	return f
}

// nature says what a long-lived application is.
func (j *judge) nature(a *evidence.App) string {
	h, tool := j.model.Holder(a.ID), evidence.ToolOf(a.Name)
	switch {
	case h.Nature == live.Stream && h.Presumed:
		return "a Flink stream or session"
	case h.Nature == live.Stream:
		return "a streaming job"
	case tool.What != "":
		return tool.What
	case h.Nature == live.Server:
		return "a service"
	case h.Nature == live.IdleSession:
		return "an idle session"
	}
	return "an application that may never end"
}

// doing says what it is, and since when.
func (j *judge) doing(a *evidence.App) string {
	h := j.model.Holder(a.ID)
	text := j.nature(a)
	switch {
	case h.Idle > 0 && h.Nature != live.Stream:
		text += " with no work for " + words.Span(h.Idle)
	case !a.Hidden():
		text += ", submitted " + words.Seconds(int(a.Elapsed/1000)) + " ago"
	}
	if a.SecondsLeft != nil {
		text += "; its lifetime ends in " + timeLeft(a)
	}
	return text
}

// withOwnContainers mends the view of an application that waits for more
// containers beside some that it keeps. Those make no room for the next.
func (j *judge) withOwnContainers(a *evidence.App, c *cause, f *finding.Finding) {
	comesFree := slices.ContainsFunc(c.holders, func(id string) bool { return !j.model.LongLived(id) })
	switch e := a.Engine; {
	case live.NeedsAll(a):
		f.Notes = append(f.Notes, fmt.Sprintf("Its stream has %s without a slot.", words.Count(e.TasksWaiting, "task")))
	case e != nil && e.TasksRunning > 0:
		c.verdict, f.Severity = Progressing, finding.Info
		f.Notes = append(f.Notes, fmt.Sprintf("It runs %s in the containers that it has: the limit only slows it.", words.Count(e.TasksRunning, "task")))
	case !comesFree && a.Type == "SPARK":
		c.verdict, f.Severity = Progressing, finding.Info
		f.Notes = append(f.Notes, "It will get no more, and Spark works with the executors that it has.")
	case !comesFree:
		c.verdict, f.Gap = Unknown, finding.GapMayHide
		f.Notes = append(f.Notes, "It will get no more, and nothing shows whether it can work with the containers that it has.")
	default:
		f.Notes = append(f.Notes, "It keeps the containers that it has, and gets more as other applications end.")
	}
}

// heldByUnasked says which of the holders that are taken to end could not be asked.
func (j *judge) heldByUnasked(holders []string) []string {
	unasked := slices.DeleteFunc(slices.Clone(holders), func(id string) bool {
		a := j.App(id)
		return a == nil || a.State != "RUNNING" || !a.HasEngine() || a.Engine != nil || j.model.LongLived(id)
	})
	if len(unasked) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("No engine answered for %s. By type, name and age it is taken to end, which an idle session or a stream would not.",
		words.Some(unasked, 2))}
}
