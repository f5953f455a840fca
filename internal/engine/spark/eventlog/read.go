package eventlog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/valyala/fastjson"

	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/text/secret"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

const (
	// These bound an event that is read. Those that are not may be any size.
	maxLine   = 32 << 20
	maxValues = 2_000_000
	// maxItems bounds the tasks and block updates, maxParts all else that is kept.
	maxItems = 30_000_000
	maxParts = 5_000_000
	// maxText bounds a message or a statement.
	maxText = 4000
	// maxFailures bounds the distinct messages; later ones are told apart by kind only.
	maxFailures = 1000
)

const (
	// bom starts a later line where files were joined with cat.
	bom        = "\xef\xbb\xbf"
	eventStart = `{"Event":"`
)

// Detect reports whether the first bytes of a file are an event log's.
func Detect(head []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimLeft(head, " \t\r\n"), []byte("{"))
	return ok && bytes.Contains(rest, []byte(`"Event"`))
}

// Read reads a log that is one file, already unpacked.
func Read(in io.Reader, name string) (*App, error) {
	r := NewReader()
	if err := r.Add(in, name); err != nil {
		return nil, err
	}
	return r.App()
}

// Reader builds an App from the files of one log.
type Reader struct {
	app           *App
	parser, inner fastjson.Parser
	long          []byte
	// line is the number of the one being read, and events counts those understood.
	line, events int
	clock        clock
	// secondApp is the line at which another application starts.
	secondApp int

	executors map[string]*Executor
	stages    map[[2]int]*Stage
	jobs      map[int]*Job
	// active are the jobs that have started and not ended.
	active   []*Job
	queries  map[int]*Query
	failures map[string]*Failure
	profiles map[int]*Profile
	running  map[int64]start
	interned map[string]string
	secrets  secret.Values
	plans    plans
	// peakExecution is that of the task whose event is being read, if only its accumulables have it.
	peakExecution int64
}

// NewReader starts an application.
func NewReader() *Reader {
	return &Reader{
		app:       &App{Properties: map[string]string{}, Hadoop: map[string]string{}, RDDs: map[int]*RDD{}},
		executors: map[string]*Executor{}, stages: map[[2]int]*Stage{}, jobs: map[int]*Job{}, queries: map[int]*Query{},
		failures: map[string]*Failure{}, profiles: map[int]*Profile{}, running: map[int64]start{}, interned: map[string]string{},
		plans: plans{open: map[*Query]*openQuery{}},
	}
}

// Add reads the next file. Damage is a gap, and what came before it is kept;
// only a log past the limits is an error.
func (r *Reader) Add(in io.Reader, name string) error {
	before, bad, firstBad, why := r.line, 0, 0, error(nil)
	for line, err := range r.lines(in) {
		if len(line.text) > 0 {
			r.line++
		}
		if err == nil && string(line.text) == "\n" {
			continue
		}
		switch wrong := r.add(line); {
		case wrong != nil && errors.Is(err, io.EOF):
			r.gap("%s is cut short in line %d", name, r.line-before)
		case wrong != nil && err == nil:
			bad++
			if bad == 1 {
				firstBad, why = r.line-before, wrong
			}
		}
		if full := r.full(); full != nil {
			return full
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			r.gap("%s is cut short: its compressed data ends at line %d", name, r.line-before)
		} else if err != nil && !errors.Is(err, io.EOF) {
			r.gap("%s could not be read past line %d: %v", name, r.line-before, err)
		}
	}
	if bad == 1 {
		r.gap("line %d of %s was skipped: %v", firstBad, name, why)
	} else if bad > 1 {
		r.gap("%d lines of %s were skipped, the first being line %d: %v", bad, name, firstBad, why)
	}
	return nil
}

func (r *Reader) add(l line) error {
	if l.task == nil {
		return r.event(l.text)
	}
	r.events++
	r.addTask(l.task, nil)
	return nil
}

func (r *Reader) gap(format string, args ...any) {
	r.app.Gaps = append(r.app.Gaps, fmt.Sprintf(format, args...))
}

func (r *Reader) full() error {
	switch a := r.app; {
	case r.secondApp > 0:
		return fmt.Errorf("a second application starts at line %d: give each log as a file of its own", r.secondApp)
	case a.tasks.count+len(a.Blocks) > maxItems || len(a.tasks.chunks) >= 1<<(32-chunkBits):
		return fmt.Errorf("it holds more than the limit of %d tasks and block updates", maxItems)
	case len(a.Stages)+len(a.Jobs)+len(a.RDDs)+len(a.Executors)+len(a.Queries)+len(a.Unpersists)+len(a.Failures)+len(r.running) > maxParts:
		return fmt.Errorf("it holds more than the limit of %d jobs, stages, RDDs, queries and executors", maxParts)
	}
	return nil
}

// eventName is nil unless the line starts as Spark writes it.
func eventName(line []byte) []byte {
	if rest, ok := bytes.CutPrefix(line, []byte(eventStart)); ok {
		if name, _, ok := bytes.Cut(rest, []byte(`"`)); ok {
			return name
		}
	}
	return nil
}

var (
	errNoEvent = errors.New("it is not a whole event")
	errTooLong = fmt.Errorf("it is past the limit of %d MB or %d values", maxLine>>20, maxValues)
)

func (r *Reader) event(line []byte) error {
	name := eventName(line)
	r.peakExecution, r.plans.text = 0, nil
	switch {
	case name == nil:
		line = bytes.Trim(line, bom+" \t\r\n")
		if len(line) == 0 {
			return nil
		}
	case bytes.IndexByte(line, 0) >= 0:
		// A hole in the file can swallow whole events, in a part of the line that is not parsed.
		return errNoEvent
	case handlers[string(name)] == nil:
		return nil
	case hasPlan(name):
		line = r.plans.setAside(line)
	case string(name) == taskEnd:
		line, r.peakExecution = appendTaskEnd(line[:0], line)
	}
	if len(line) > maxLine || source.MoreJSONValues(line, maxValues) {
		return errTooLong
	}
	v, err := r.parser.ParseBytes(line)
	if err != nil || !v.Exists("Event") {
		return errNoEvent
	}
	if handle := handlers[string(v.GetStringBytes("Event"))]; handle != nil {
		r.events++
		handle(r, v)
	}
	return nil
}

// App ends the reading.
func (r *Reader) App() (*App, error) {
	a := r.app
	if r.events == 0 {
		if len(a.Gaps) > 0 {
			return nil, fmt.Errorf("it holds no whole event of a Spark application: %s", a.Gaps[0])
		}
		return nil, errors.New("it holds no event of a Spark application")
	}
	r.closeQueries()
	r.settleTimes()
	r.noteLosses()
	a.ID, a.Name = cmp.Or(a.ID, a.Properties["spark.app.id"]), cmp.Or(a.Name, a.Properties["spark.app.name"])
	a.mask(r.secrets)
	for _, id := range slices.Sorted(maps.Keys(r.running)) {
		s := r.running[id]
		a.Running = append(a.Running, Task{
			Stage: s.stage, Executor: s.executor, ID: id, Index: s.index, Partition: s.index, Launch: s.launch, StartLine: s.line,
		})
	}
	return a, nil
}

// noteLosses reports what should be in the log and is not, though every line was read.
func (r *Reader) noteLosses() {
	switch a := r.app; {
	case !a.Started && len(a.Properties) == 0:
		r.gap("the application's start is not in what was read: its settings and executors are not known, and the figures are for part of the run")
	case !a.Started:
		r.gap("the application's start is not in what was read, so the figures may be for part of the run")
	case len(a.Properties) == 0 && len(a.Jobs) > 0:
		r.gap("the log has no Spark properties, so no setting was checked and advice takes the defaults to be in force")
	}
	if !r.app.Started || len(r.app.Gaps) > 0 {
		return
	}
	lost, stages := 0, 0
	for _, s := range r.app.Stages {
		if missing := s.NumTasks - len(s.tasks); missing > 0 && s.Attempt == 0 && s.Completed > 0 && s.Failure == "" {
			lost, stages = lost+missing, stages+1
		}
	}
	if lost > 0 {
		r.gap("the log lacks the end of %s of %s that succeeded, so its sums are too low; Spark drops events when "+
			"spark.scheduler.listenerbus.eventqueue.capacity is reached", words.Count(lost, "task"), words.Count(stages, "stage"))
	}
}

// text reads a string that is likely to come again.
func (r *Reader) text(v *fastjson.Value, keys ...string) string {
	return r.intern(cut(v.GetStringBytes(keys...)))
}

func (r *Reader) intern(b []byte) string {
	s, ok := r.interned[string(b)]
	if !ok {
		s = string(b)
		if len(r.interned) < 1<<16 {
			r.interned[s] = s
		}
	}
	return s
}

// cut shortens text at a space, so that no part of a word, which may be a
// secret, is left without what marks it as one.
func cut(b []byte) []byte {
	if len(b) <= maxText {
		return b
	}
	end := bytes.LastIndexAny(b[:maxText], " \n")
	return append(b[:max(end, 0):max(end, 0)], " ..."...)
}
