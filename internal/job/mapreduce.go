package job

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/mapreduce/amlog"
	"github.com/yarndoc/yarndoc/internal/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/internal/mapreduce/story"
)

// MapReduce is the part of a Summary that only such jobs have.
type MapReduce struct {
	Maps    int `json:"maps"`
	Reduces int `json:"reduces"`
	story.Totals
	// StallSeconds is the longest time in a loop in which no map had a container.
	StallSeconds         float64 `json:"stallSeconds"`
	LostContainerSeconds float64 `json:"lostContainerSeconds"`
}

func readHistory(in *input) ([]*Job, error) {
	h, err := jhist.Read(in)
	if err != nil {
		return nil, err
	}
	j := fromHistory(h, in.name)
	if j.StoryFile = in.file; h.Damage != "" {
		j.Gaps = append(j.Gaps, fmt.Sprintf("%s was read only in part: %s", in.name, h.Damage))
	}
	return []*Job{j}, nil
}

func fromHistory(h *jhist.Job, source string) *Job {
	j := &Job{Summary: Summary{Sources: []string{source}}, History: h, Story: story.FromHistory(h), Kills: killsIn(h)}
	j.summarise()
	return j
}

func readAMLog(in *input) ([]*Job, error) {
	stories, err := amlog.Read(in)
	if err != nil && (len(stories) == 0 || !errors.Is(err, io.ErrUnexpectedEOF)) {
		return nil, err
	}
	var jobs []*Job
	for _, s := range stories {
		j := &Job{Summary: Summary{Sources: []string{in.name}}, Story: s, StoryFile: in.file}
		if j.summarise(); err != nil {
			j.Gaps = []string{in.name + " was read only in part: its compressed data is cut short"}
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

func (j *Job) summarise() {
	s := j.Story
	j.Summary = Summary{
		ID: s.ID, Engine: "mapreduce", Name: s.Name, User: s.User, Queue: s.Queue, State: cmp.Or(s.State, StateUnknown),
		Start: s.From, End: s.To, LocalTime: s.LocalTime, Sources: j.Sources,
		MapReduce: &MapReduce{Maps: s.Maps, Reduces: s.Reduces, Totals: s.Totals, LostContainerSeconds: s.Lost.Seconds()},
	}
	if len(s.Loops) > 0 {
		j.MapReduce.StallSeconds = s.Worst().Stall.Seconds()
	}
}

// mergeMapReduce takes the story from the source that saw the most of it. Where
// they saw the same, the AM's log has more to say than the history.
func (j *Job) mergeMapReduce(other *Job) {
	if j.Story == nil || other.Story == nil {
		return
	}
	seen := func(s *story.Story) int { return s.Preempted + s.Revoked + s.Unfetchable }
	rest := other.Story
	if more := seen(rest) - seen(j.Story); more > 0 || more == 0 && rest.LocalTime && (rest.State != "" || !j.Story.LocalTime) {
		j.Story, j.StoryFile, rest = rest, other.StoryFile, j.Story
	}
	s := j.Story
	s.Name, s.User, s.Queue = cmp.Or(s.Name, rest.Name), cmp.Or(s.User, rest.User), cmp.Or(s.Queue, rest.Queue)
	s.Maps, s.Reduces, s.StaleAsks = max(s.Maps, rest.Maps), max(s.Reduces, rest.Reduces), s.StaleAsks || rest.StaleAsks
	s.NewerAM = s.NewerAM || rest.NewerAM
	s.State, s.Diagnostics = cmp.Or(s.State, rest.State), cmp.Or(s.Diagnostics, rest.Diagnostics)
	if rest.FailureCount > s.FailureCount {
		s.FailureCount, s.Failures = rest.FailureCount, rest.Failures
	}
	j.History = cmp.Or(j.History, other.History)
	j.summarise()
}

func checkStory(j *Job) []finding.Finding {
	if j.Story == nil {
		return nil
	}
	found := append(j.Story.Findings(), j.Story.Outcome()...)
	for i := range found {
		found[i].File = j.StoryFile
	}
	return found
}
