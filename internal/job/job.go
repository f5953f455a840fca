// Package job is the post-mortem of jobs. Readers fill in a Job from files or
// servers, and checks, which are pure functions of it, make the findings.
//
// A new kind of input is a line in formats, with a field of Job for what it
// reads. A new check is a line in checks.
package job

import (
	"cmp"
	"time"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/internal/mapreduce/story"
	"github.com/yarndoc/yarndoc/internal/rules"
)

// Job is all that was read of one job.
type Job struct {
	Summary
	// Gaps are sentences on what its sources lack.
	Gaps []string

	// History is a MapReduce job's tasks and attempts, if they were read.
	History *jhist.Job
	// Story is what befell them, and StoryFile the file that shows it, if any.
	Story     *story.Story
	StoryFile string
}

// Summary is what every kind of job has. What was not recorded is left out.
type Summary struct {
	ID     string `json:"id,omitempty"`
	Engine string `json:"engine"`
	Name   string `json:"name,omitempty"`
	User   string `json:"user,omitempty"`
	Queue  string `json:"queue,omitempty"`
	// State is "UNKNOWN" if the sources end before the job does.
	State string    `json:"state"`
	Start time.Time `json:"start,omitzero"`
	End   time.Time `json:"end,omitzero"`
	// LocalTime is true if the times are a log's, whose zone is not known.
	LocalTime bool `json:"localTime,omitempty"`
	// Sources are the files and servers that were read.
	Sources   []string   `json:"sources"`
	MapReduce *MapReduce `json:"mapreduce,omitempty"`
}

// StateUnknown is the state of a job whose end is not in its sources.
const StateUnknown = "UNKNOWN"

// checks run in this order, which is that of their findings.
var checks = []func(*Job) []finding.Finding{
	checkStory,
	checkGaps,
}

// Findings applies every check.
func (j *Job) Findings() []finding.Finding {
	var found []finding.Finding
	for _, check := range checks {
		found = append(found, check(j)...)
	}
	return found
}

func checkGaps(j *Job) []finding.Finding {
	gaps := j.Gaps
	if j.State == StateUnknown && len(gaps) == 0 {
		gaps = []string{"the job's end is not in what was read, so its outcome is not known"}
	}
	var found []finding.Finding
	for _, gap := range gaps {
		found = append(found, rules.IncompleteEvidence.New(finding.Origin{}, "%s", gap))
	}
	return found
}

// merge adds another source of the same job.
func (j *Job) merge(other *Job) {
	j.Sources, j.Gaps = append(j.Sources, other.Sources...), append(j.Gaps, other.Gaps...)
	j.mergeMapReduce(other)
	j.Name, j.User, j.Queue = cmp.Or(j.Name, other.Name), cmp.Or(j.User, other.User), cmp.Or(j.Queue, other.Queue)
}
