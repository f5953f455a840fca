package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/whatif"
	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

func (p *Pass) deadlockFinding(d *deadlock) finding.Finding {
	f := describeDeadlock(d.Model, d.at(), d.fewest, func(app sim.App) *oozie.Action { return d.action(app.Name) })
	if why := d.whyNoFix(); why != "" {
		d.assumed.apply(&f)
		f.Notes = append(f.Notes, "No fix was simulated: "+why+".")
		return f
	}
	f.Facts = append(f.Facts, d.demand()...)
	d.assumed.apply(&f)
	p.advise(&f, d.toCure(), d.View)
	return f
}

// whyNoFix is empty if the whole app can be played, as a fix needs.
func (d *deadlock) whyNoFix() string {
	switch {
	case d.part != nil:
		return fmt.Sprintf("a run has %d launchers at once, and yarndoc's limit is %d", d.part.width, maxWidth)
	case d.cutShort():
		return "not all of the app's sub-workflows were followed"
	}
	return ""
}

// demand shows how the app comes to have so many launchers.
func (d *deadlock) demand() []finding.Fact {
	fact := finding.Fact{Label: "at once", Origin: d.runsAt}
	switch {
	case d.runs == whatif.Unlimited:
		fact.Value = fmt.Sprintf("%s a run, and no limit on runs", words.Count(d.width, "launcher"))
	case d.runs > 1:
		fact.Value = fmt.Sprintf("%d launchers = %d runs × %d", int64(d.runs)*int64(d.width), d.runs, d.width)
	case d.width > 1:
		fact.Value, fact.Origin = fmt.Sprintf("%d launchers, from fork %s", d.width, d.group.Name), d.group.Origin
	default:
		return nil
	}
	return []finding.Fact{fact}
}

// describeDeadlock words the deadlock of the fewest launchers that have one.
func describeDeadlock(m *whatif.Model, at finding.Origin, fewest []sim.App, actionOf func(sim.App) *oozie.Action) finding.Finding {
	stuck, n := m.Deadlock(fewest), len(fewest)
	if stuck == nil {
		return rules.LauncherDeadlock.New(at, "launchers can deadlock") // The run was interrupted.
	}
	waiter, wait := whatif.Cause(stuck)
	if wait == nil {
		wait = &sim.Wait{Name: "the scheduler", ForAM: true}
	}
	f := rules.LauncherDeadlock.New(at, "%s", headline(n, waiter, wait))
	f.Facts = launcherFacts(m, fewest, actionOf)
	if waiter != nil && waiter.Parent != sim.None {
		a := actionOf(whatif.Sorted(fewest)[waiter.Entry])
		if wait.ForAM {
			f.Facts = append(f.Facts, sizeFact("job AM", 1, wait.Size.MemoryMB, a.Child.AM.MemoryMB))
		} else {
			f.Facts = append(f.Facts, sizeFact("job task", 1, wait.Size.MemoryMB, a.Child.Task.MemoryMB))
		}
	}
	// The scheduler's rows for the same amounts do not say where they are set.
	repeats := func(theirs finding.Fact) bool {
		return theirs.Origin == finding.Origin{} && slices.ContainsFunc(f.Facts, func(own finding.Fact) bool {
			amount, _, _ := strings.Cut(own.Value, ",")
			return amount == theirs.Value
		})
	}
	f.Facts = append(slices.DeleteFunc(slices.Clone(wait.Facts), repeats), f.Facts...)
	if n == 1 {
		f.Notes = append(f.Notes, "Safe here: 0 launchers. Even one is too many.")
	} else {
		f.Notes = append(f.Notes, fmt.Sprintf("Safe here: up to %s at once.", words.Count(n-1, "launcher")))
	}
	if idle := stuck.Total.MemoryMB - stuck.Used.MemoryMB; 2*idle >= stuck.Total.MemoryMB {
		f.Notes[0] += fmt.Sprintf(" The deadlock leaves %d%% of the cluster idle.", 100*idle/max(stuck.Total.MemoryMB, 1))
	}
	return f
}

func headline(launchers int, waiter *sim.AppResult, wait *sim.Wait) string {
	subject, jobs := fmt.Sprintf("%d launchers", launchers), "their jobs"
	verb, room := "leave", words.RoomIn(wait.Name)
	if launchers == 1 {
		subject, jobs, verb = "1 launcher", "its job", "leaves"
	}
	switch {
	case waiter != nil && waiter.Parent == sim.None:
		return fmt.Sprintf("%s %s no %s for the container that would submit %s", subject, verb, room, jobs)
	case wait.ForAM:
		return fmt.Sprintf("%s %s no %s, so %s can never start", subject, verb, room, jobs)
	}
	return fmt.Sprintf("%s %s no %s, so %s can never run a task", subject, verb, room, jobs)
}

// launcherFacts shows what the launchers hold, a row for each size.
func launcherFacts(m *whatif.Model, set []sim.App, actionOf func(sim.App) *oozie.Action) []finding.Fact {
	const shown = 4
	type row struct {
		label   string
		granted int64
		value   oozie.Value[int64]
		count   int
	}
	var rows []row
	count := func(label string, granted int64, value oozie.Value[int64]) {
		i := slices.IndexFunc(rows, func(r row) bool { return r.label == label && r.granted == granted })
		if i < 0 {
			i, rows = len(rows), append(rows, row{label, granted, value, 0})
		}
		rows[i].count++
	}
	for _, app := range set {
		launcher, g := actionOf(app).Launcher, m.Admit(app)
		if launcher.Map == nil {
			count("launchers", g.AM.MemoryMB, launcher.AM.MemoryMB)
			continue
		}
		count("launcher AMs", g.AM.MemoryMB, launcher.AM.MemoryMB)
		count("launcher maps", g.ContainerSize.MemoryMB, launcher.Map.MemoryMB)
	}
	var facts []finding.Fact
	for _, r := range rows[:min(len(rows), shown)] {
		facts = append(facts, sizeFact(r.label, r.count, r.granted, r.value))
	}
	return facts
}

func sizeFact(label string, count int, granted int64, value oozie.Value[int64]) finding.Fact {
	text := fmt.Sprintf("%d MB", granted)
	if count > 1 {
		text = fmt.Sprintf("%d MB = %d × %d MB", int64(count)*granted, count, granted)
	}
	if granted != value.Value {
		text += fmt.Sprintf(", rounded from %d", value.Value)
	}
	return finding.Fact{Label: label, Value: text, Origin: value.Origin}
}
