package importer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/workload/scenario"
)

// The defaults of Hadoop's Scheduler Load Simulator (SLS).
var (
	slsNode      = cluster.Resource{MemoryMB: 10240, VCores: 10}
	slsContainer = oneCore(1024)
)

// maxTraceTasks bounds the tasks of a trace, whose counts can say any number.
const maxTraceTasks = 50_000_000

// maxTraceObject bounds the bytes of one object, which is held whole while it is read.
const maxTraceObject = 128 << 20

// whole is a number that SLS takes with or without quotes.
type whole int64

func (w *whole) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	n, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 48)
	*w = whole(n)
	if err != nil {
		return fmt.Errorf("%.40s is not a whole number in range", text)
	}
	return nil
}

func (w whole) positive() string {
	if w <= 0 {
		return ""
	}
	return strconv.FormatInt(int64(w), 10)
}

// traced is one object of a trace: SLS's cluster or job, or Rumen's job.
type traced struct {
	Nodes whole `json:"num.nodes"`

	ID       json.RawMessage `json:"job.id"`
	User     string          `json:"job.user"`
	Queue    string          `json:"job.queue.name"`
	Start    whole           `json:"job.start.ms"`
	End      whole           `json:"job.end.ms"`
	Count    whole           `json:"job.count"`
	AMMemory whole           `json:"am.memory-mb"`
	AMVCores whole           `json:"am.vcores"`
	Tasks    []slsTask       `json:"job.tasks"`

	rumenJob
}

type slsTask struct {
	Count    whole  `json:"count"`
	Type     string `json:"container.type"`
	Start    whole  `json:"container.start.ms"`
	End      whole  `json:"container.end.ms"`
	Duration whole  `json:"container.duration.ms"`
	Memory   whole  `json:"container.memory-mb"`
	VCores   whole  `json:"container.vcores"`
}

type rumenJob struct {
	JobID, JobName                     string
	RumenUser                          string `json:"user"`
	RumenQueue                         string `json:"queue"`
	SubmitTime, LaunchTime, FinishTime whole
	JobMapMB, JobReduceMB              whole
	JobProperties                      map[string]string
	MapTasks, ReduceTasks              []struct {
		Attempts []struct{ StartTime, FinishTime whole }
	}
}

// addTrace reads a stream of JSON objects, which may follow a licence in a comment.
func (im *Import) addTrace(r *bufio.Reader, objectLimit int64) error {
	_, err := r.ReadSlice('{')
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = r.ReadSlice('{')
	}
	if err != nil {
		return errors.New("it holds no JSON object")
	}
	_ = r.UnreadByte() // a byte was just read
	budget, found, object := maxTraceTasks, false, &io.LimitedReader{R: r}
	for n, dec := 1, json.NewDecoder(object); ; n++ {
		var t traced
		object.N = objectLimit
		err := dec.Decode(&t)
		var j *job
		switch {
		case err != nil && object.N == 0:
			err = fmt.Errorf("it is larger than the limit of %d MiB", objectLimit>>20)
		case errors.Is(err, io.EOF) && found:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("no object in it has job.tasks, as SLS's do, or jobID, as Rumen's do")
		case err != nil:
		case t.Tasks != nil:
			j, err = t.slsJob(n, &budget)
		case t.JobID != "":
			j = t.job()
		case t.Nodes > 0 && t.Nodes <= cluster.MaxNodes:
			im.found.Nodes = []cluster.NodeGroup{{Count: int(t.Nodes), Size: slsNode}}
			im.note("The trace gives no size for its nodes, so they have the load simulator's default.")
		}
		if err != nil {
			return fmt.Errorf("object %d: %w", n, err)
		}
		found = found || j != nil
		if j != nil && j.app == nil {
			im.leaveOut(noTasks)
		} else if j != nil {
			im.add(j)
		}
		if len(im.jobs) > scenario.MaxApps {
			return fmt.Errorf("it has more than %d jobs", scenario.MaxApps)
		}
	}
}

func (t *traced) slsJob(n int, budget *int) (*job, error) {
	j := &job{
		name: cmp.Or(strings.Trim(string(t.ID), `"`), fmt.Sprint("job", n)), user: cmp.Or(t.User, "default"), queue: t.Queue,
		submit: int64(t.Start), finish: int64(max(t.End, t.Start)), count: int(min(t.Count, scenario.MaxApps+1)), synthetic: true,
	}
	conf := map[string]string{settings.AMMB.Key: t.AMMemory.positive(), settings.AMVCores.Key: t.AMVCores.positive()}
	// SLS asks for reducers only once every map has ended, and then runs each in full.
	durations := map[bool][]int{}
	for _, task := range t.Tasks {
		reduce, length := task.Type == "reduce", task.Duration
		if length == 0 {
			length = task.End - task.Start
		}
		if length <= 0 || seconds(int64(length)) > scenario.MaxSeconds {
			return nil, errors.New("a task needs container.duration.ms, or a container.end.ms after its container.start.ms")
		}
		count := int(max(min(task.Count, maxTraceTasks+1), 1))
		*budget -= count
		if *budget < 0 || len(durations[reduce])+count > scenario.MaxContainers {
			return nil, fmt.Errorf("a job may have %d tasks of a kind, and a trace %d", scenario.MaxContainers, maxTraceTasks)
		}
		durations[reduce] = append(durations[reduce], slices.Repeat([]int{seconds(int64(length))}, count)...)
		role := settings.Map
		if reduce {
			role = settings.Reduce
		}
		if old, ok := conf[role.MB.Key]; ok && old != task.Memory.positive() {
			j.estimate("memory") // a phase has one size, and takes its last task's
		}
		conf[role.MB.Key], conf[role.VCores.Key] = task.Memory.positive(), task.VCores.positive()
	}
	if len(durations) == 0 {
		return j, nil
	}
	size := func(role settings.Role, what string) cluster.Resource {
		s := j.size(conf, role, what)
		s.MemoryMB = cmp.Or(s.MemoryMB, slsContainer.MemoryMB)
		return s
	}
	j.app = &scenario.App{AM: size(settings.AM, "am"), MapReduce: &scenario.MapReduce{Slowstart: new(1.0)}}
	if maps := durations[false]; len(maps) > 0 {
		j.app.MapReduce.Maps = phase(maps, size(settings.Map, "memory"))
	}
	if reduces := durations[true]; len(reduces) > 0 {
		j.app.MapReduce.Reduces = phase(reduces, size(settings.Reduce, "memory"))
	}
	return j, nil
}

func (r *rumenJob) job() *job {
	j := &job{
		id: r.JobID, name: r.JobName, user: r.RumenUser, queue: r.RumenQueue,
		submit: int64(r.SubmitTime), start: int64(max(r.LaunchTime, 0)), finish: int64(max(r.FinishTime, r.SubmitTime)),
	}
	var tasks []task
	for i, t := range append(r.MapTasks, r.ReduceTasks...) {
		if last := len(t.Attempts) - 1; last >= 0 {
			tasks = append(tasks, task{i >= len(r.MapTasks), int64(t.Attempts[last].StartTime), int64(t.Attempts[last].FinishTime)})
		}
	}
	conf := map[string]string{settings.MapMB.Key: r.JobMapMB.positive(), settings.ReduceMB.Key: r.JobReduceMB.positive()}
	for key, value := range r.JobProperties {
		conf[key] = cmp.Or(conf[key], value)
	}
	j.mapReduce(tasks, conf, false)
	return j
}
