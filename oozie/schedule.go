package oozie

import "github.com/yarndoc/yarndoc/oozie/internal/job"

// Schedule is when a coordinator starts runs.
type Schedule struct {
	// Throttle is how many runs may wait for their time or their data.
	Throttle Value[int64]
}

func newSchedule(j *job.Job) *Schedule { return &Schedule{Throttle: control(j, "throttle", 12)} }

// control reads one of a coordinator's <controls>.
func control(j *job.Job, element string, usual int64) Value[int64] {
	e := j.Root.Child("controls").Child(element)
	if job.Text(e) == "" {
		return as(byDefault("Oozie", "<"+element+">", ""), usual)
	}
	return number(textOf(j.Setting("<"+element+">", e)), usual)
}
