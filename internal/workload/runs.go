package workload

import (
	"fmt"

	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

// Schedule says when the runs of a workflow start.
type Schedule struct {
	// Name goes before each application's name.
	Name string
	// Count runs are due, the first At that second and then one Every so many.
	Count, At, Every int
	// Concurrency holds a run back until the one that many before it has
	// ended, as a coordinator does. With 0 nothing holds a run back.
	Concurrency int
}

// Numbered names the nth of count things, from 0. One alone keeps its name.
func Numbered(name string, n, count int) string {
	if count == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n+1)
}

// AppendRuns appends the runs of a workflow to apps, run after run, with one
// entry for each step. The app function gives the application of an action.
func AppendRuns(apps []sim.App, steps []oozie.Step, s Schedule, app func(*oozie.Action) sim.App) []sim.App {
	first, last := len(apps), lastSteps(steps)
	for run := range s.Count {
		base, prefix := len(apps), Numbered(s.Name, run, s.Count)+"/"
		var earlier []int
		if s.Concurrency > 0 && run >= s.Concurrency {
			earlier = shifted(last, first+(run-s.Concurrency)*len(steps))
		}
		// The branches of a fork share one list. Sharing its copy too keeps a
		// wide fork after another from taking memory by the square.
		copies := map[list][]int{}
		for _, step := range steps {
			a := app(step.Action)
			a.Name, a.At, a.After = prefix+a.Name, s.At+run*s.Every, earlier
			if a.Child != nil {
				job := *a.Child
				job.Name = prefix + job.Name
				a.Child = &job
			}
			if len(step.After) > 0 {
				key := listOf(step.After)
				if copies[key] == nil {
					copies[key] = shifted(step.After, base)
				}
				a.After = copies[key]
			}
			apps = append(apps, a)
		}
	}
	return apps
}

// list identifies a slice that is not empty.
type list struct {
	start *int
	len   int
}

func listOf(s []int) list { return list{&s[0], len(s)} }

// lastSteps lists the steps for which no other waits. A run ends with them.
func lastSteps(steps []oozie.Step) []int {
	awaited, seen := make([]bool, len(steps)), map[list]bool{}
	for _, step := range steps {
		if len(step.After) == 0 || seen[listOf(step.After)] {
			continue
		}
		seen[listOf(step.After)] = true
		for _, i := range step.After {
			awaited[i] = true
		}
	}
	var last []int
	for i := range steps {
		if !awaited[i] {
			last = append(last, i)
		}
	}
	return last
}

func shifted(indexes []int, by int) []int {
	out := make([]int, len(indexes))
	for i, index := range indexes {
		out[i] = index + by
	}
	return out
}
