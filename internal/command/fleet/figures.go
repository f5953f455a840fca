package fleet

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/command/job"
	"github.com/yarndoc/yarndoc/internal/config/project"
	"github.com/yarndoc/yarndoc/internal/config/queuetree"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/input/memo"
)

// Figures are the report, and its JSON.
type Figures struct {
	// Read counts the jobs before the filter.
	Read    int       `json:"jobsRead"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
	Total   group     `json:"total"`
	Engines []group   `json:"engines"`
	Users   []group   `json:"users"`
	Queues  []group   `json:"queues"`
	// Teams is empty if none is set.
	Teams      []group   `json:"teams,omitempty"`
	Months     []group   `json:"months,omitempty"`
	Recurring  []group   `json:"recurring"`
	Failures   []count   `json:"failures"`
	Tags       []count   `json:"tags"`
	Slower     []slowing `json:"slower"`
	SlowHosts  []host    `json:"slowHosts"`
	Unreadable []problem `json:"unreadable"`
	// PassedOver are the other files in the folders, which hold no job.
	PassedOver  []string  `json:"passedOver"`
	NotMeasured []missing `json:"notMeasured"`
	Jobs        []*run    `json:"jobs"`
	// Account is the server or store whose count of memory-seconds is used, if any.
	Account string         `json:"account,omitempty"`
	Prices  project.Prices `json:"prices,omitzero"`

	// newest is when the last of the logs was written, and since is the filter's.
	newest, since time.Time
	// unaccounted is what the account lacks.
	unaccounted []finding.Finding
}

// run is a job in the report.
type run struct {
	Job
	WastedMBSeconds *float64 `json:"wastedMBSeconds,omitempty"`
	Source          string   `json:"source"`
	Team            string   `json:"team,omitempty"`
	Cost            *float64 `json:"cost,omitempty"`
	// Count is set if it stands for so many applications with no log, of which ID is the last.
	Count int `json:"count,omitempty"`

	slowing *slowing
	log     Log
	// logged is what its log measured. Resources has YARN's figures in place of those, if it is charged.
	logged          measure.Resources
	idleCoreSeconds float64
	// inWindow is true of a charged run that was alive between --since and --until.
	charged, inWindow bool
	months            []month
}

func newRun(r Record) *run {
	has := r.Job.Resources
	one := &run{Job: *r.Job, WastedMBSeconds: waste(has), Source: r.Log.Name, log: r.Log, logged: has}
	if has.HeldCoreSeconds != nil && has.UsedCoreSeconds != nil {
		one.idleCoreSeconds = max(*has.HeldCoreSeconds-*has.UsedCoreSeconds, 0)
	}
	if one.timed() {
		one.months = life{from: one.Start, to: one.End}.months(Filter{})
	}
	return one
}

// jobs is how many it stands for.
func (r *run) jobs() int { return max(r.Count, 1) }

func jobsIn(runs []*run) (n int) {
	for _, r := range runs {
		n += r.jobs()
	}
	return n
}

type problem struct {
	Source string `json:"source"`
	Error  string `json:"error"`

	log Log
}

// missing is a figure that some jobs did not record.
type missing struct {
	measure.Missing
	Jobs int `json:"jobs"`
}

type count struct {
	Name string `json:"name"`
	Jobs int    `json:"jobs"`
	// Latest is the id of the last of them.
	Latest string `json:"latest"`
}

// group sums jobs. A nil figure was measured in none of them.
type group struct {
	Name string `json:"name,omitempty"`
	// User and Engine are those of a recurring job.
	User       string `json:"user,omitempty"`
	Engine     string `json:"engine,omitempty"`
	Jobs       int    `json:"jobs"`
	Succeeded  int    `json:"succeeded"`
	Failed     int    `json:"failed"`
	Killed     int    `json:"killed"`
	Unfinished int    `json:"unfinished"`
	// SuccessRate is over the jobs that ended.
	SuccessRate *float64 `json:"successRate,omitempty"`

	HeldMBSeconds   *float64 `json:"heldMBSeconds,omitempty"`
	HeldCoreSeconds *float64 `json:"heldCoreSeconds,omitempty"`
	WastedMBSeconds *float64 `json:"wastedMBSeconds,omitempty"`
	// Cost is that of what was held. WastedCost is that of the wasted memory and the idle cores.
	Cost       *float64 `json:"cost,omitempty"`
	WastedCost *float64 `json:"wastedCost,omitempty"`
	// MemoryShare and CoreShare are its part of what all the jobs held.
	MemoryShare *float64 `json:"memoryShare,omitempty"`
	CoreShare   *float64 `json:"coreShare,omitempty"`
	// Memory, Cores and CPU are the utilisation.
	Memory usage `json:"memory,omitzero"`
	Cores  usage `json:"cores,omitzero"`
	CPU    usage `json:"cpu,omitzero"`
	// Fault is the commonest.
	Fault string `json:"fault,omitempty"`

	idleCoreSeconds float64
}

// usage is over the jobs in which both figures were measured.
type usage struct {
	Jobs  int     `json:"jobs"`
	Held  float64 `json:"held"`
	Used  float64 `json:"used"`
	Share float64 `json:"share"`
}

func (u *usage) add(held, used *float64) {
	if held != nil && used != nil && *held > 0 {
		u.Jobs, u.Held, u.Used = u.Jobs+1, u.Held+*held, u.Used+*used
		u.Share = u.Used / u.Held
	}
}

// margin is the room above its peak that a container may fairly have, as in Dr. Elephant.
const margin = 1.5

// waste is the greater of the memory that was never needed and the memory that
// stood behind idle cores. The two overlap, so they cannot be added.
func waste(r measure.Resources) *float64 {
	if r.HeldMBSeconds == nil {
		return nil
	}
	held, wasted := *r.HeldMBSeconds, []float64{0}
	if r.UsedMBSeconds != nil {
		wasted = append(wasted, held-margin**r.UsedMBSeconds)
	}
	if busy := ratio(r.UsedCoreSeconds, r.HeldCoreSeconds); busy != nil {
		wasted = append(wasted, held*(1-*busy))
	}
	if len(wasted) == 1 {
		return nil
	}
	return new(slices.Max(wasted))
}

func ratio(part, whole *float64) *float64 {
	if part == nil || whole == nil || *whole <= 0 {
		return nil
	}
	return new(*part / *whole)
}

func plus(a, b *float64) *float64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

func times(x *float64, factor float64) *float64 {
	if x == nil {
		return nil
	}
	return new(*x * factor)
}

func orZero(x *float64) float64 { return *cmp.Or(x, new(0.0)) }

func sum(runs []*run) group {
	g := group{Jobs: jobsIn(runs)}
	for _, r := range runs {
		switch r.State {
		case succeeded:
			g.Succeeded += r.jobs()
		case killed:
			g.Killed += r.jobs()
		case job.StateUnknown:
			g.Unfinished += r.jobs()
		default:
			g.Failed += r.jobs()
		}
		has := r.Resources
		g.HeldMBSeconds, g.HeldCoreSeconds = plus(g.HeldMBSeconds, has.HeldMBSeconds), plus(g.HeldCoreSeconds, has.HeldCoreSeconds)
		g.WastedMBSeconds, g.idleCoreSeconds = plus(g.WastedMBSeconds, r.WastedMBSeconds), g.idleCoreSeconds+r.idleCoreSeconds
		has = r.logged
		g.Memory.add(has.HeldMBSeconds, has.UsedMBSeconds)
		g.Cores.add(has.HeldCoreSeconds, has.UsedCoreSeconds)
		g.CPU.add(has.HeldCoreSeconds, has.CPUSeconds)
	}
	g.SuccessRate = ratio(new(float64(g.Succeeded)), new(float64(g.Jobs-g.Unfinished)))
	if faults := tally(runs, (*run).faults); len(faults) > 0 {
		g.Fault = faults[0].Name
	}
	return g
}

// faults are the rules that it broke, but for its outcome.
func (r *run) faults() (ids []string) {
	for _, f := range r.Faults {
		if !isOutcome(f.Rule) {
			ids = append(ids, f.Rule)
		}
	}
	return distinct(ids)
}

// distinct drops each name that came before.
func distinct(names []string) []string { return memo.Distinct(names, memo.Itself) }

// tally counts the jobs under each name, the commonest first.
func tally(runs []*run, names func(*run) []string) []count {
	byName := map[string]count{}
	for _, r := range runs {
		for _, name := range names(r) {
			byName[name] = count{name, byName[name].Jobs + r.jobs(), r.label()}
		}
	}
	counts := slices.AppendSeq([]count{}, maps.Values(byName))
	slices.SortFunc(counts, func(a, b count) int { return cmp.Or(b.Jobs-a.Jobs, cmp.Compare(a.Name, b.Name)) })
	return counts
}

// partition keeps the items' order within each part, and sorts the parts by key.
func partition[T any](items []T, key func(T) string) (parts [][]T) {
	byKey := map[string][]T{}
	for _, item := range items {
		byKey[key(item)] = append(byKey[key(item)], item)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, byKey[k])
	}
	return parts
}

func recurrence(r *run) string { return r.Key + "\x00" + r.User + "\x00" + r.Engine }

func (f *Figures) groupBy(name func(*run) string) []group {
	groups := []group{}
	for _, runs := range partition(f.Jobs, name) {
		groups = append(groups, f.part(name(runs[0]), runs))
	}
	return byWaste(groups)
}

func (f *Figures) part(name string, runs []*run) group {
	g := sum(runs)
	f.price(&g)
	g.Name, g.MemoryShare, g.CoreShare = name, ratio(g.HeldMBSeconds, f.Total.HeldMBSeconds), ratio(g.HeldCoreSeconds, f.Total.HeldCoreSeconds)
	return g
}

func byWaste(groups []group) []group {
	slices.SortStableFunc(groups, func(a, b group) int {
		return cmp.Or(cmp.Compare(orZero(b.WastedMBSeconds), orZero(a.WastedMBSeconds)),
			cmp.Compare(orZero(b.HeldMBSeconds), orZero(a.HeldMBSeconds)), b.Jobs-a.Jobs)
	})
	return groups
}

// figure sums in order of time, so that the order of the records changes no digit.
func figure(records []Record, q Question) (*Figures, error) {
	filter := q.Filter
	f := &Figures{Prices: q.Prices, Unreadable: []problem{}, PassedOver: []string{}, Recurring: []group{}, Jobs: []*run{}, since: filter.Since}
	for _, r := range merge(records) {
		if r.Log.written().After(f.newest) {
			f.newest = r.Log.written()
		}
		switch {
		case r.Job != nil:
			f.Jobs = append(f.Jobs, newRun(r))
		case r.PassedOver:
			f.PassedOver = append(f.PassedOver, r.Log.Name)
		default:
			f.Unreadable = append(f.Unreadable, problem{r.Log.Name, r.Error, r.Log})
		}
	}
	markRetried(f.Jobs)
	if q.Ledger != nil {
		var err error
		f.Account = q.Ledger.source
		f.Jobs, f.unaccounted, err = q.Ledger.join(f.Jobs, filter, cmp.Or(q.mostSingle, maxSingle))
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(f.Jobs, func(a, b *run) int { return a.Start.Compare(b.Start) })
	// The runs that the filter drops are still what the others are compared with.
	markSlower(f.Jobs, q.Thresholds)
	f.Read = jobsIn(f.Jobs)
	f.Jobs = slices.DeleteFunc(f.Jobs, func(r *run) bool { return !filter.selects(r) })
	f.sumUp(q.Teams)
	f.unaccounted = append(f.unaccounted, misnamedQueues(q, f.Jobs)...)
	return f, nil
}

func (f *Figures) sumUp(teams project.Teams) {
	for _, r := range f.Jobs {
		r.Cost = f.cost(r.Resources.HeldMBSeconds, orZero(r.Resources.HeldCoreSeconds))
		if !teams.Empty() {
			r.Team = cmp.Or(teams.Of(r.User, r.Queue), noTeam)
		}
		if f.From.IsZero() {
			f.From = r.Start
		}
		if r.End.After(f.To) {
			f.To = r.End
		}
	}
	f.Total = sum(f.Jobs)
	f.price(&f.Total)
	f.Months = f.byMonth()
	if !teams.Empty() {
		f.Teams = f.groupBy(func(r *run) string { return r.Team })
	}
	f.Engines = f.groupBy(func(r *run) string { return r.Engine })
	f.Users = f.groupBy(func(r *run) string { return r.User })
	f.Queues = f.groupBy(func(r *run) string { return queuetree.BelowRoot(r.Queue) })
	for _, runs := range partition(f.Jobs, recurrence) {
		if first := runs[0]; first.Key != "" && len(runs) > 1 {
			g := f.part(first.Key, runs)
			g.User, g.Engine = first.User, first.Engine
			f.Recurring = append(f.Recurring, g)
		}
	}
	byWaste(f.Recurring)
	f.Tags = tally(f.Jobs, func(r *run) []string { return r.Tags })
	f.Failures = tally(f.Jobs, func(r *run) []string {
		if !r.failed() {
			return nil
		}
		return []string{cmp.Or(r.Cause, failure.Unknown)}
	})
	f.Slower, f.SlowHosts, f.NotMeasured = slowerNow(f.Jobs), slowHosts(f.Jobs), notMeasured(f.Jobs)
}

// notMeasured has the commonest first.
func notMeasured(runs []*run) []missing {
	jobs := map[measure.Missing]int{}
	for _, r := range runs {
		for _, m := range r.NotMeasured {
			jobs[m]++
		}
	}
	all := []missing{}
	for m, n := range jobs {
		all = append(all, missing{m, n})
	}
	slices.SortFunc(all, func(a, b missing) int {
		return cmp.Or(b.Jobs-a.Jobs, cmp.Compare(a.What, b.What), cmp.Compare(a.Switch, b.Switch))
	})
	return all
}
