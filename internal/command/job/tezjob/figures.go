package tezjob

import (
	"cmp"
	"slices"
	"time"

	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/tez/history"
)

// Figures are the part of a job's summary that only Tez has.
type Figures struct {
	Version string `json:"version,omitempty"`
	// Containers is the most that it had at once, without the AM.
	Containers int `json:"containers"`
	// IdleSeconds is the time in which it had no DAG, with the AM's own start.
	IdleSeconds float64 `json:"idleSeconds"`
	DAGs        []DAG   `json:"dags"`
}

// DAG is one DAG's figures.
type DAG struct {
	ID     string `json:"id"`
	Number int    `json:"number"`
	Name   string `json:"name,omitempty"`
	// Query is Hive's statement, and QueryID its id. Secrets are masked.
	Query   string `json:"query,omitempty"`
	QueryID string `json:"queryId,omitempty"`
	// State is empty if its end was not read.
	State string    `json:"state,omitempty"`
	Start time.Time `json:"start,omitzero"`
	// Seconds is from its submission.
	Seconds        float64 `json:"seconds"`
	SucceededTasks int     `json:"succeededTasks"`
	FailedAttempts int     `json:"failedAttempts"`
	KilledAttempts int     `json:"killedAttempts"`
	// Vertices are in the order in which they ended.
	Vertices []Vertex `json:"vertices"`
}

// Vertex is one vertex's figures.
type Vertex struct {
	Name  string `json:"name"`
	State string `json:"state,omitempty"`
	Tasks int    `json:"tasks"`
	// Reads names its tables and the vertices that feed it.
	Reads string `json:"reads"`
	// Ready is when its inputs had ended, and Seconds the time from then to its own end. Those of the vertices that are
	// Critical add up to the DAG's, but for the time to commit.
	Ready    time.Time `json:"ready,omitzero"`
	Seconds  float64   `json:"seconds"`
	Critical bool      `json:"critical"`
	// SplitSeconds went on working out its splits, before any task could start.
	SplitSeconds float64 `json:"splitSeconds"`
	// TaskSeconds is the time of all its attempts.
	TaskSeconds float64 `json:"taskSeconds"`
	InputBytes  int64   `json:"inputBytes"`
}

// Figures gives them.
func (s *Session) Figures() *Figures {
	f := &Figures{Version: s.Version, Containers: s.mostContainers, IdleSeconds: measure.Covered(s.idle()), DAGs: []DAG{}}
	for _, d := range s.dags {
		f.DAGs = append(f.DAGs, d.figures())
	}
	return f
}

func (d *dag) figures() DAG {
	f := DAG{ID: d.ID, Number: d.Number, Name: d.Name, State: d.State, Start: utc(d.span.From), Seconds: d.span.Seconds(), Vertices: []Vertex{}}
	if d.Hive {
		f.Query, f.QueryID = d.Query, d.CallerID
	}
	path := d.path()
	for _, v := range d.vertices {
		f.SucceededTasks += len(v.tasks)
		for _, a := range v.Attempts {
			switch a.State {
			case history.Failed:
				f.FailedAttempts++
			case history.Killed:
				f.KilledAttempts++
			}
		}
		f.Vertices = append(f.Vertices, Vertex{
			Name: v.Name, State: v.State, Tasks: v.Tasks, Reads: v.reads(), Ready: utc(v.ready), Seconds: v.own().Seconds(), Critical: slices.Contains(path, v),
			SplitSeconds: v.findingSplits().Seconds(), TaskSeconds: seconds(v.ran, v.span), InputBytes: v.input(),
		})
	}
	return f
}

func (s *Session) countContainers() int {
	lives := make([]measure.Span, len(s.containers))
	for i, c := range s.containers {
		lives[i] = c.Span
	}
	return measure.MostAtOnce(lives)
}

// Time says where the session's time went, and for how many seconds tasks were ready and YARN gave it no container.
func (s *Session) Time() (t measure.Time, unserved float64) {
	if s.life.From == 0 {
		return t, 0
	}
	if s.Submitted > 0 && s.Launched > 0 && !s.alone {
		t.Queued = new(measure.Span{From: s.Submitted, To: s.Launched}.Seconds())
	}
	var wanted, served []measure.Span
	var path float64
	for _, d := range s.dags {
		_, length := d.ends((*vertex).longestTask)
		path += length
		for _, v := range d.vertices {
			asked, given := make([]measure.Span, 0, len(v.Attempts)), make([]measure.Span, 0, len(v.Attempts))
			for _, a := range v.Attempts {
				end := cmp.Or(a.End, d.span.To)
				asked = append(asked, measure.Span{From: cmp.Or(a.Created, a.Start, end), To: end}.Within(d.span))
				given = append(given, measure.Span{From: cmp.Or(a.Allocated, a.Start, end), To: end}.Within(d.span))
			}
			wanted, served = append(wanted, measure.Union(asked)...), append(served, measure.Union(given)...)
		}
	}
	tasks := min(measure.Covered(wanted), s.life.Seconds())
	path = min(path, tasks)
	t.DriverOnly, t.CriticalPath, t.Rest = new(s.life.Seconds()-tasks), &path, new(tasks-path)
	return t, max(tasks-measure.Covered(served), 0)
}

// heldMBSeconds includes the AM, if its size is known.
func (s *Session) heldMBSeconds() float64 {
	held := s.grant(s.AMMB()) * s.life.Seconds()
	for _, c := range s.containers {
		held += c.sizeMB * c.Seconds()
	}
	return held
}

// Resources count the AM as used while it has a DAG, as no history says what it used of its own.
func (s *Session) Resources() (r measure.Resources, missing []measure.Missing) {
	var usedCores, cpu float64
	var read, written, shuffleRead, shuffleWritten, spilled int64
	cores, counted, inDaemons := 1.0, false, false
	for _, d := range s.dags {
		cores = d.cores()
		for _, v := range d.vertices {
			inDaemons = inDaemons || v.LLAP
			if !v.LLAP {
				usedCores += seconds(v.ran, v.work) * cores
			}
			for _, a := range v.tasks {
				counted, read = counted || a.Counted(), read+stored(a.Counters)
			}
			cpu += float64(v.total(history.CPUTime)) / 1000
			written, spilled = written+v.total(history.StorageWritten), spilled+v.total(history.SpillBytes)
			shuffleRead, shuffleWritten = shuffleRead+v.total(history.ShuffleRead), shuffleWritten+v.total(history.ShuffleWritten)
		}
	}
	if counted {
		r = measure.Resources{InputBytes: &read, ShuffleReadBytes: &shuffleRead, ShuffleWriteBytes: &shuffleWritten, SpilledBytes: &spilled}
	}
	// What is written to the local file system cannot be told from the shuffle.
	if written > 0 {
		r.OutputBytes = &written
	}
	if inDaemons {
		missing = append(missing, measure.Missing{What: "what tasks held in LLAP's daemons", Switch: "the daemons' own metrics"})
	} else if cpu > 0 {
		r.CPUSeconds = &cpu
	}
	usedMB := s.grant(s.AMMB()) * (s.life.Seconds() - measure.Covered(s.idle()))
	heldCores, sized := s.life.Seconds()*float64(s.number("tez.am.resource.cpu.vcores", 1)), true
	for _, c := range s.containers {
		sized = sized && c.sizeMB > 0
		usedMB, heldCores = usedMB+min(c.peakMB, c.sizeMB)*c.Seconds(), heldCores+cores*c.Seconds()
	}
	r.HeldCoreSeconds, r.UsedCoreSeconds = &heldCores, &usedCores
	switch {
	case !sized || s.heldMBSeconds() == 0:
		return r, append(missing, measure.Missing{What: "the containers' size", Switch: "the session's file in app_data, or the AM's log"})
	case s.Conf == nil:
		missing = append(missing, measure.Missing{What: "the AM's size, the settings and the queries", Switch: "the session's history"})
	}
	r.HeldMBSeconds = new(s.heldMBSeconds())
	if counted {
		r.UsedMBSeconds = &usedMB
	}
	return r, missing
}
