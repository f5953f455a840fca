package sim

import (
	"errors"
	"fmt"
)

// Limits on a run, far above any real cluster, so that a slip of the keyboard
// gets a refusal and does not fill the memory.
const (
	maxApps       = 2_000_000
	maxContainers = 500_000_000
	maxSeconds    = 100 * 365 * 24 * 3600
	maxNesting    = 16
)

func (w Workload) validate(nodes int) error {
	if len(w.Apps) > maxApps {
		return fmt.Errorf("%d applications are more than the limit of %d", len(w.Apps), maxApps)
	}
	total := 0
	for i := range w.Apps {
		for _, before := range w.Apps[i].After {
			if before < 0 || before >= i {
				return fmt.Errorf("application %q comes after entry %d, which is not before it", w.Apps[i].Name, before)
			}
		}
		if a := &w.Apps[i]; a.Live != nil {
			if err := a.Live.validate(a, w.Apps, nodes); err != nil {
				return fmt.Errorf("application %q: %w", a.Name, err)
			}
		}
		depth := 0
		for a := &w.Apps[i]; a != nil; a = a.Child {
			if depth++; depth > maxNesting {
				return fmt.Errorf("application %q has launchers more than %d deep", w.Apps[i].Name, maxNesting)
			}
			if depth > 1 && a.Live != nil {
				return fmt.Errorf("application %q is a child, so it cannot be live", a.Name)
			}
			if err := a.validate(); err != nil {
				return fmt.Errorf("application %q: %w", a.Name, err)
			}
			if a.Dynamic != nil {
				total += a.Dynamic.tasks()
			}
			if total += a.containerCount(); total > maxContainers {
				return fmt.Errorf("the workload has more than the limit of %d containers", maxContainers)
			}
		}
	}
	for _, e := range w.Events {
		switch {
		case e.Node < 1 || e.Node > nodes:
			return fmt.Errorf("an event names node %d, but the cluster has %d", e.Node, nodes)
		case !isTime(e.At):
			return fmt.Errorf("an event of node %d is at %d s, which is out of range", e.Node, e.At)
		case e.State != Unhealthy && e.State != Lost && e.State != Healthy && e.State != Joined:
			return fmt.Errorf("an event of node %d has the unknown state %q", e.Node, e.State)
		}
	}
	return nil
}

func (a *App) validate() error {
	switch {
	case !isTime(a.At) || !isTime(a.Delay) || !isTime(a.Duration) || !isTime(a.ChildAfter) || !isTime(a.AskAfter) || !areTimes(a.Durations):
		return errors.New("a time is negative or over 100 years")
	case a.Containers < 0 || a.Containers > maxContainers:
		return fmt.Errorf("%d is no number of containers", a.Containers)
	case a.Dynamic != nil:
		return a.Dynamic.validate()
	case a.MapReduce != nil && a.Live != nil:
		return errors.New("a MapReduce job cannot be live")
	case a.MapReduce != nil:
		return a.MapReduce.validate()
	}
	return nil
}

func (a *App) containerCount() int {
	if j := a.MapReduce; j != nil {
		return j.Maps.Count + j.Reduces.Count
	}
	return a.Containers
}

func isTime(seconds int) bool { return seconds >= 0 && int64(seconds) <= maxSeconds }
