package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/live/evidence"
	"github.com/yarndoc/yarndoc/internal/text/secret"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/workload/scenario"
)

// Scenario makes the scenario of all that was gathered.
func (im *Import) Scenario(ctx context.Context) (*scenario.Scenario, error) {
	im.addTezSessions()
	im.keepLastDays()
	im.addSaved()
	im.addLogged()
	if im.untimed > 0 {
		im.lack("Fill in their finish or duration.", "the trace does not say how long %s ran, which are left out", words.Count(im.untimed, "job"))
	}
	im.placeStanding()
	if err := im.checkSize(); err != nil {
		return nil, err
	}
	s, err := im.base()
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(im.jobs, func(a, b *job) int { return cmp.Compare(a.submit, b.submit) })
	origin := im.origin()
	families := im.families()
	if err := im.estimate(ctx, s, families); err != nil {
		return nil, err
	}
	for _, j := range im.jobs {
		if err := j.checkSizes(); err != nil {
			return nil, err
		}
	}
	s.Workload = im.entries(origin, families)
	for _, e := range im.scheduled {
		for i := range e.At {
			e.At[i] += seconds(im.days().From.UnixMilli() - origin)
		}
		s.Workload = append(s.Workload, e)
	}
	// A trace counts from its own start, not from 1970.
	if start := time.UnixMilli(origin).UTC(); start.Year() > 1971 {
		im.note("Time 0 is %s.", start.Format(time.RFC3339))
	}
	if len(im.jobs) > 0 {
		im.noteCounts()
		im.checkReplay(ctx, s)
	}
	return s, ctx.Err()
}

// checkSizes refuses what only a damaged source can give, and no scenario can hold.
func (j *job) checkSizes() error {
	sizes := []cluster.Resource{j.app.AM, j.app.Size}
	if mr := j.app.MapReduce; mr != nil {
		sizes = append(sizes, mr.Maps.Size, mr.Reduces.Size)
	}
	for _, size := range sizes {
		if !project.IsReadable(size) {
			return fmt.Errorf("the record of %q is damaged: no container can have %v", j.title(), size)
		}
	}
	return nil
}

func (im *Import) noteCounts() {
	unfinished, standing, services := 0, 0, 0
	for _, j := range im.jobs {
		switch {
		case j.standing && j.unfinished:
			standing++
		case j.stands():
			services++
		case j.unfinished:
			unfinished++
		}
	}
	im.note("Imported %s.", words.Count(len(im.jobs), "application"))
	if standing > 0 {
		im.note("Of those, %d ran through the whole window, and each holds its room throughout.", standing)
	}
	if services > 0 {
		im.note("Sessions, servers and streams among them: %d. Each holds its room for as long as it did.", services)
	}
	if unfinished > 0 {
		im.note("Of those, %d had not ended, and each counts with its work so far.", unfinished)
	}
}

func (im *Import) families() evidence.Families {
	var e evidence.Evidence
	for _, j := range im.jobs {
		if j.seen != nil && !j.stands() && yarnID.MatchString(j.id) {
			e.Apps = append(e.Apps, *j.seen)
		}
	}
	return e.Families()
}

// maxName keeps a query that serves as a name from filling the file.
const maxName = 80

func (j *job) title() string {
	name := []rune(strings.Join(strings.Fields(secret.Mask(j.name)), " "))
	return cmp.Or(string(name[:min(len(name), maxName)]), j.id)
}

// actual is what is on record of a job. One that had not ended has only its submission.
func (j *job) actual(origin int64) *scenario.Actual {
	if j.synthetic {
		return nil
	}
	a := &scenario.Actual{Submit: seconds(j.due() - origin), Start: scenario.Unset, Finish: scenario.Unset}
	if j.standing || j.unfinished {
		return a
	}
	if j.start != 0 {
		a.Start = max(seconds(j.start-origin), a.Submit)
	}
	if !j.guessedEnd {
		a.Finish = max(seconds(j.finish-origin), a.Submit, a.Start)
	}
	return a
}

// step is an action of one run of a workflow, which ends with its last job.
type step struct {
	name           string
	submit, finish int64
}

// entries lists the jobs in order of submission. A launcher with one job holds
// it as its child, and the actions of a workflow follow one another.
func (im *Import) entries(origin int64, families evidence.Families) []scenario.Entry {
	var entries []scenario.Entry
	runs := map[string][]step{}
	for _, j := range im.jobs {
		e := scenario.Entry{
			Name: j.title(), User: j.user, Queue: j.queue, At: []int{seconds(j.due() - origin)},
			Count: max(j.count, 1), App: j.app, Estimated: j.estimated, Actual: j.actual(origin),
		}
		l := families.Of[j.id]
		if l != nil && l.Workflow != "" {
			e.Group = l.WorkflowName
		}
		switch {
		case l == nil:
		case l.ID != j.id && len(l.Children) == 1:
			continue
		case l.ID == j.id:
			finish := j.finish
			if len(l.Children) == 1 {
				child := im.byID[keyOf(l.Children[0].ID)]
				finish = max(finish, child.finish)
				adopt(&e, j, child, !l.Stays())
				e.App.Child.Actual = child.actual(origin)
			} else if len(l.Children) > 1 {
				e.Estimated = append(slices.Clone(e.Estimated), "duration")
			}
			if l.Workflow != "" {
				e.Name = fmt.Sprintf("%s/%s %s", l.WorkflowName, l.Node, j.id[strings.LastIndex(j.id, "_")+1:])
				follow(&e, j, runs[l.Workflow], origin)
				runs[l.Workflow] = append(runs[l.Workflow], step{e.Name, j.submit, finish})
			}
		}
		entries = append(entries, e)
	}
	return entries
}

func adopt(e *scenario.Entry, launcher, child *job, detach bool) {
	app := *e.App
	app.Duration, app.Startup, app.Shutdown, app.Dynamic = scenario.Duration{}, 0, 0, nil
	app.Child = &scenario.Child{
		User: child.user, Queue: child.queue, App: child.app, Detach: detach,
		// The simulator adds the heartbeat in which the launcher registers.
		After: max(seconds(child.submit-cmp.Or(launcher.start, launcher.submit))-1, 0),
	}
	e.App = &app
	e.Estimated = slices.Compact(slices.Sorted(slices.Values(slices.Concat(e.Estimated, child.estimated))))
}

// follow makes an action wait for the last that ended before it was submitted,
// and for those that ran beside that one.
func follow(e *scenario.Entry, j *job, earlier []step, origin int64) {
	var last step
	for _, s := range earlier {
		if s.finish <= j.submit && s.finish >= last.finish {
			last = s
		}
	}
	if last.name == "" {
		return
	}
	for _, s := range earlier {
		if s == last || s.finish <= j.submit && s.finish > last.submit {
			e.After = append(e.After, s.name)
		}
	}
	e.At, e.Delay = []int{seconds(earlier[0].submit - origin)}, seconds(j.submit-last.finish)
	e.Estimated = append(slices.Clone(e.Estimated), "after")
}
