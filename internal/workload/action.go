// Package workload turns what an Oozie app asks of YARN into the simulator's
// applications. It is the only place that does, so lint and simulate agree.
package workload

import (
	"github.com/yarndoc/yarndoc/oozie"
	"github.com/yarndoc/yarndoc/sim"
)

// A workflow does not say how long anything takes. These stand in, in seconds.
const (
	// StartUp is the time that a launcher takes to submit its job.
	StartUp = 10
	// Work is the time of one task, or of an action that submits no job.
	Work = 60
)

// MaxTasks bounds the containers of one job, whatever its options ask for.
const MaxTasks = 100_000

// Action is an action's launcher with the job that it submits, or may submit.
// The user is the one who submits the workflow.
func Action(a *oozie.Action, user string) sim.App {
	app := Launcher(a, user)
	if a.Child != nil {
		job := Job(a)
		app.Child, app.ChildAfter, app.Detach = &job, StartUp, !a.Waits
		app.Duration = 0
	}
	return app
}

// Launcher is an action's launcher alone, as it runs if it submits no job.
func Launcher(a *oozie.Action, user string) sim.App {
	app := sim.App{
		Name:     a.ID() + " launcher",
		User:     user,
		Queue:    a.Launcher.Queue.Value,
		Priority: int(a.Launcher.Priority.Value),
		AM:       a.Launcher.AM.Resource(),
		Duration: Work,
	}
	if a.Launcher.Map != nil {
		app.Containers, app.ContainerSize = 1, a.Launcher.Map.Resource()
	}
	return app
}

// Job is the application that an action submits, whose Child must not be nil.
// It has at least one task, since a job that got only its AM could not end.
func Job(a *oozie.Action) sim.App {
	return sim.App{
		Name:          a.ID() + " job",
		User:          a.Child.User.Value,
		Queue:         a.Child.Queue.Value,
		AM:            a.Child.AM.Resource(),
		Containers:    int(min(max(a.Child.Tasks.Value, 1), MaxTasks)),
		ContainerSize: a.Child.Task.Resource(),
		Duration:      Work,
	}
}
