package cache

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/spark/eventlog"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// use is the stages that computed an RDD which is not persisted.
type use struct {
	rdd    *eventlog.RDD
	stages []*eventlog.Stage
	// times is how often it was computed whole, and seconds how long the later stages took.
	times, seconds float64
}

// inLibrary reports whether a library made the RDD, so that the user cannot persist it.
func (u *use) inLibrary() bool {
	file := func(site string) string {
		name, _, _ := strings.Cut(site[strings.LastIndexByte(site, ' ')+1:], ":")
		return name
	}
	return !slices.ContainsFunc(u.stages, func(s *eventlog.Stage) bool {
		return s.Call.Library == "" || file(s.Call.Site) == file(u.rdd.Callsite)
	})
}

// uses leaves out retries of a stage, and what lies under a persisted RDD.
func (t *trace) uses() map[int]*use {
	uses := map[int]*use{}
	for _, s := range t.app.Stages {
		if s.Attempt > 0 || len(s.RDDs) == 0 || s.Succeeded == 0 {
			continue
		}
		l := lineageOf(s)
		for next := []eventlog.StageRDD{l.last}; len(next) > 0; next = next[1:] {
			r := next[0]
			u := cmp.Or(uses[r.ID], &use{rdd: r.RDD})
			if r.RDD.Level.Stored() || len(u.stages) > 0 && u.stages[len(u.stages)-1] == s {
				continue
			}
			if u.times > 0.99 {
				u.seconds += t.wall(s, s.Total.Run.Seconds())
			}
			u.stages, u.times = append(u.stages, s), u.times+min(float64(s.Succeeded)/float64(max(l.last.Partitions, 1)), 1)
			uses[r.ID], next = u, append(next, l.parents(r)...)
		}
	}
	return uses
}

// reuse finds what is worth persisting: the last RDD of a lineage that several stages compute.
func (t *trace) reuse() (found []measure.Finding) {
	uses, covered := t.uses(), map[int]bool{}
	for _, u := range uses {
		for _, id := range u.rdd.Parents {
			if parent := uses[id]; parent != nil && slices.Equal(parent.stages, u.stages) {
				covered[id] = true
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(uses)) {
		u := uses[id]
		// A source or a shuffle alone is read, not computed.
		onlyRead := len(u.rdd.Parents) == 0 || readsShuffle(u.rdd)
		recomputed := u.times >= 1.9 && u.seconds != 0
		if covered[id] || onlyRead || !recomputed || u.inLibrary() {
			continue
		}
		ids := make([]string, len(u.stages))
		for i, s := range u.stages {
			ids[i] = fmt.Sprint(s.ID)
		}
		f := rules.RecomputedRDD.New(finding.Origin{}, "%s is not persisted, and stages %s each compute it", title(u.rdd), words.Some(ids, 5))
		f.Notes = []string{"The cost is the whole time of the later stages, so the saving is smaller."}
		f.Fixes = []finding.Fix{measure.Costing(measure.Fix("Persist it at MEMORY_AND_DISK, and unpersist it after stage %s", ids[len(ids)-1]),
			"room for it, of which the log does not give the size")}
		found = append(found, measure.Finding{Finding: f, Cost: t.cost(u.seconds)})
	}
	slices.SortStableFunc(found, func(a, b measure.Finding) int { return cmp.Compare(b.Cost.Seconds, a.Cost.Seconds) })
	return found[:min(len(found), 3)]
}
