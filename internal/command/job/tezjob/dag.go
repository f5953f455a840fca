package tezjob

import (
	"cmp"
	"net"
	"slices"

	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/tez/history"
)

type dag struct {
	*history.DAG
	session *Session
	// span is from its submission to its end, or to the history's.
	span measure.Span
	// vertices are in the order in which they ended, so each comes after those that it waited for.
	vertices []*vertex
}

type vertex struct {
	*history.Vertex
	dag *dag
	// ran are the attempts that started, and tasks those whose output counted.
	ran, tasks []*history.Attempt
	// after are the inputs that ended before it did. Ready is when the last of them did, or the DAG's submission.
	after      []*vertex
	ready, end int64
	// feeds is true if it is another's input.
	feeds bool
	// sizeMB is 0 if it is not known.
	sizeMB     float64
	containers map[*history.Container]*container
	// slowHosts are kept from its check, if it was checked, as they are costly to find.
	slowHosts []measure.SlowHost
	checked   bool
}

func (s *Session) newDAG(h *history.DAG, nextSubmitted int64) *dag {
	d := &dag{DAG: h, session: s, span: measure.Span{From: cmp.Or(h.Submitted, h.Start, h.End, s.Last), To: cmp.Or(h.End, s.Last)}}
	// A DAG whose end is missing was over by the time that the next was submitted.
	if h.End == 0 && nextSubmitted > 0 {
		d.span.To = nextSubmitted
	}
	for _, v := range h.Vertices {
		d.vertices = append(d.vertices, d.newVertex(v))
	}
	slices.SortStableFunc(d.vertices, func(a, b *vertex) int { return cmp.Compare(a.end, b.end) })
	earlier, feeds := map[*history.Vertex]*vertex{}, map[*history.Vertex]bool{}
	for _, v := range d.vertices {
		v.ready = d.span.From
		for _, e := range v.Inputs {
			feeds[e.From] = true
			if input := earlier[e.From]; input != nil {
				v.after, v.ready = append(v.after, input), max(v.ready, input.end)
			}
		}
		v.end = max(v.end, v.ready)
		earlier[v.Vertex] = v
	}
	for _, v := range d.vertices {
		v.feeds = feeds[v.Vertex]
	}
	return d
}

func (d *dag) newVertex(h *history.Vertex) *vertex {
	v := &vertex{Vertex: h, dag: d, sizeMB: d.session.grant(d.session.TaskMB(d.DAG, h))}
	v.ran, v.tasks = make([]*history.Attempt, 0, len(h.Attempts)), make([]*history.Attempt, 0, len(h.Attempts))
	for _, a := range h.Attempts {
		if a.Start == 0 {
			continue
		}
		v.ran = append(v.ran, a)
		d.span.From = min(d.span.From, a.Start)
		sameTask := len(v.tasks) > 0 && v.tasks[len(v.tasks)-1].Task == a.Task
		if a.State == history.Succeeded && !sameTask {
			v.tasks, v.end = append(v.tasks, a), max(v.end, a.End)
		}
	}
	if len(v.tasks) == len(v.ran) {
		v.tasks = v.ran // one list serves for both
	}
	// One that did not succeed ran until its last attempt was stopped.
	if h.State != history.Succeeded {
		for _, a := range v.ran {
			v.end = max(v.end, v.span(a).To)
		}
	}
	v.end = cmp.Or(v.end, h.End)
	return v
}

// whole reports whether every task of a DAG that succeeded was read.
func (d *dag) whole() bool {
	tasks := 0
	for _, v := range d.vertices {
		if len(v.tasks) < v.Tasks {
			return false
		}
		tasks += len(v.tasks)
	}
	return len(d.vertices) > 0 && tasks >= d.Stated.SucceededTasks
}

// span is the time for which an attempt had its container.
func (v *vertex) span(a *history.Attempt) measure.Span {
	return measure.Span{From: a.Start, To: max(a.Start, cmp.Or(a.End, v.dag.span.To))}
}

// work is the part of that after its inputs had ended.
func (v *vertex) work(a *history.Attempt) measure.Span {
	s := v.span(a)
	return measure.Span{From: min(max(s.From, v.ready), s.To), To: s.To}
}

func (v *vertex) workMillis(a *history.Attempt) int64 { return v.work(a).To - v.work(a).From }

func seconds(attempts []*history.Attempt, of func(*history.Attempt) measure.Span) (total float64) {
	for _, a := range attempts {
		total += of(a).Seconds()
	}
	return total
}

func spans(attempts []*history.Attempt, of func(*history.Attempt) measure.Span) []measure.Span {
	all := make([]measure.Span, len(attempts))
	for i, a := range attempts {
		all[i] = of(a)
	}
	return all
}

// own is the time from the end of its inputs to its own.
func (v *vertex) own() measure.Span { return measure.Span{From: v.ready, To: v.end} }

// total sums a counter over its tasks.
func (v *vertex) total(which history.Counter) (n int64) {
	for _, a := range v.tasks {
		n += a.Count(which)
	}
	return n
}

// scans is true of a vertex whose tasks are made from splits of files, and false of one that is fed by a shuffle.
func (v *vertex) scans() bool {
	shuffled := func(e history.Edge) bool { return e.Movement == "SCATTER_GATHER" }
	return len(v.Sources) > 0 || !slices.ContainsFunc(v.Inputs, shuffled)
}

// findingSplits is the time in which the AM listed its input. It is empty for a vertex that reads no files.
func (v *vertex) findingSplits() measure.Span {
	// The AM's log does not name the sources.
	readsFiles := len(v.Sources) > 0 || v.scans() && (v.dag.Hive || v.dag.session.FromLog)
	if !readsFiles || v.InitRequested == 0 {
		return measure.Span{}
	}
	return measure.Span{From: v.InitRequested, To: v.Inited}
}

// stored is what an attempt read of files. On the local file system only the splits' length tells.
func stored(c history.Counters) int64 {
	return cmp.Or(c.Count(history.StorageRead), c.Count(history.SplitBytes))
}

// bytes and records leave out what is broadcast to a scan, which is the same for every task.
func (v *vertex) bytes(a *history.Attempt) int64 {
	if v.scans() {
		return stored(a.Counters)
	}
	return a.Count(history.ShuffleRead)
}

func (v *vertex) records(a *history.Attempt) int64 {
	// Tez counts a shuffled record only if the task reads its value, but counts every key.
	return a.Count(history.InputRecords) + max(a.Count(history.ReduceRecords), a.Count(history.ReduceGroups))
}

func (v *vertex) input() (bytes int64) {
	for _, a := range v.tasks {
		bytes += v.bytes(a)
	}
	return bytes
}

// peakMB is the most that an attempt's JVM was seen with. Unless Tez is told to
// measure the process, its "physical memory" is the committed heap.
func peakMB(a *history.Attempt) float64 {
	return float64(max(a.Count(history.PhysicalMemory), a.Count(history.CommittedHeap))) / mb
}

func host(a *history.Attempt) string {
	if a.Container == nil {
		return ""
	}
	name, _, err := net.SplitHostPort(a.Container.Node)
	if err != nil {
		return a.Container.Node
	}
	return name
}

// ends are the seconds at which the vertices would end, and the last of them,
// if each took so many after its inputs.
func (d *dag) ends(takes func(*vertex) float64) (ends map[*vertex]float64, last float64) {
	ends = make(map[*vertex]float64, len(d.vertices))
	for _, v := range d.vertices {
		ends[v] = v.inputsEnd(ends) + takes(v)
		last = max(last, ends[v])
	}
	return ends, last
}

// inputsEnd is when the last of a vertex's inputs ends.
func (v *vertex) inputsEnd(ends map[*vertex]float64) (at float64) {
	for _, input := range v.after {
		at = max(at, ends[input])
	}
	return at
}

// path is the vertex that ended last, the input that it waited for longest, and so on back. It is in order of time.
func (d *dag) path() (path []*vertex) {
	for last := lastOf(d.vertices); last != nil; last = lastOf(last.after) {
		path = append(path, last)
	}
	slices.Reverse(path)
	return path
}

// lastOf passes over a vertex that was stopped before it ran a task.
func lastOf(vertices []*vertex) (last *vertex) {
	for _, v := range vertices {
		counts := len(v.ran) > 0 || v.State != history.Killed
		if counts && (last == nil || v.end >= last.end) {
			last = v
		}
	}
	return last
}

// longestTask is the most work of one task, whose failed attempts come one after another.
func (v *vertex) longestTask() (longest float64) {
	var failed float64
	for i, a := range v.ran {
		if i > 0 && v.ran[i-1].Task != a.Task {
			failed = 0
		}
		work := v.work(a).Within(v.own()).Seconds()
		longest = max(longest, failed+work)
		if a.State == history.Failed {
			failed += work
		}
	}
	return min(longest, v.own().Seconds())
}

// held is the seconds for which its attempts had containers.
func (d *dag) held() (total float64) {
	for _, v := range d.vertices {
		total += seconds(v.ran, v.span)
	}
	return total
}
