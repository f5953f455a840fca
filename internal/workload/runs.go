package workload

import (
	"fmt"

	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

// Numbered names the nth of count things, from 0. One alone keeps its name.
func Numbered(name string, n, count int) string {
	if count == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n+1)
}

// AppendRun appends one run of a workflow to apps, an entry for each step, and
// returns those with which the run ends. The app function gives an action's
// application, whose names get the run's before them.
func AppendRun(apps []sim.App, name string, steps []oozie.Step, app func(*oozie.Action) sim.App) (all []sim.App, last []int) {
	base, awaited := len(apps), make([]bool, len(steps))
	// The branches of a fork share one list. Sharing its copy too keeps a wide
	// fork after another from taking memory by the square.
	copies := map[list][]int{}
	for _, step := range steps {
		a := app(step.Action)
		a.Name = name + "/" + a.Name
		if a.Child != nil {
			a.Child.Name = name + "/" + a.Child.Name
		}
		if len(step.After) > 0 {
			key := list{&step.After[0], len(step.After)}
			if copies[key] == nil {
				for _, i := range step.After {
					copies[key], awaited[i] = append(copies[key], base+i), true
				}
			}
			a.After = copies[key]
		}
		apps = append(apps, a)
	}
	for i := range steps {
		if !awaited[i] {
			last = append(last, base+i)
		}
	}
	return apps, last
}

// list identifies a slice that is not empty.
type list struct {
	start *int
	len   int
}
