package fixes

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/dotted"
	"github.com/yarndoc/yarndoc/internal/probe"
)

const (
	// singleSteps is how many values of a setting are tried one by one. More is
	// not always better: a larger AM share lets in more launchers too.
	singleSteps = 20
	maxSteps    = 1 << 12
	// maxKnobs bounds the settings offered, and maxTurns the steps of a walk.
	maxKnobs = 2
	maxTurns = 64
)

var limitCosts = map[finding.Limit]string{
	finding.AMLimit:        "AMs may take more of the queue, which leaves less for tasks",
	finding.UserLimit:      "one user may take more of the queue",
	finding.QueueFull:      "the queue may take more of the cluster from the others",
	finding.MaxRunningApps: "more applications compete for the same resources",
}

// widerLimit raises each setting that widens the binding limit, by the least
// that works.
func (s *search) widerLimit() {
	base := s.try(nil, nil)
	stuck := s.stuck(base)
	if stuck == nil {
		return
	}
	_, wait := probe.Cause(stuck)
	if wait == nil || len(wait.Knobs) == 0 {
		return
	}
	offered := 0
	for _, knob := range wait.Knobs {
		turn := func(steps int) trial { return s.try([]cluster.Change{turned(knob, steps)}, nil) }
		steps := leastSteps(knob, func(n int) bool { return s.works(turn(n)) })
		if steps == 0 {
			continue
		}
		t := turn(steps)
		headline := fmt.Sprintf("Raise %s from %s to %s", dotted.Last(knob.Key), turned(knob, 0).Value, t.changes[0].Value)
		s.offer(t, s.fix(t, headline, limitCosts[wait.Limit])).Safe = needs(t.changes) == finding.Refresh
		if offered++; offered == maxKnobs {
			break
		}
	}
	if offered > 0 {
		return
	}
	if t, ok := s.walk(base); ok {
		s.offer(t, s.fix(t, "Raise each limit that binds", limitCosts[wait.Limit])).Safe = needs(t.changes) == finding.Refresh
		return
	}
	s.useless("raising " + dotted.Last(wait.Knobs[0].Key))
}

// leastSteps returns the fewest steps of a knob for which ok holds, or 0.
func leastSteps(k finding.Knob, ok func(steps int) bool) int {
	most := stepsLeft(k)
	for n := 1; n <= min(most, singleSteps); n++ {
		if ok(n) {
			return n
		}
	}
	return probe.Least(singleSteps+1, most, ok)
}

func stepsLeft(k finding.Knob) int {
	if k.Step <= 0 {
		return 0
	}
	return int(min(math.Ceil((k.Max-k.Value)/k.Step-1e-6), maxSteps))
}

// turned rounds away the dust of 32-bit floats, so that 0.1 + 0.05 reads 0.15.
func turned(k finding.Knob, steps int) cluster.Change {
	value := k.Value
	if steps > 0 {
		value = min(k.Value+float64(steps)*k.Step, k.Max)
	}
	value = math.Round(value*1e4) / 1e4
	if format := cmp.Or(k.Format, "%g"); format != "%g" {
		return cluster.Change{Key: k.Key, Value: fmt.Sprintf(format, value)}
	}
	return cluster.Change{Key: k.Key, Value: strconv.FormatFloat(value, 'f', -1, 64)}
}

// walk widens whichever limit binds, a step at a time, for a deadlock that has
// one limit behind another.
func (s *search) walk(t trial) (trial, bool) {
	for range maxTurns {
		stuck := s.stuck(t)
		if stuck == nil {
			return t, s.works(t)
		}
		_, wait := probe.Cause(stuck)
		if wait == nil {
			break
		}
		i := slices.IndexFunc(wait.Knobs, func(k finding.Knob) bool { return stepsLeft(k) > 0 })
		if i < 0 {
			break
		}
		change := turned(wait.Knobs[i], 1)
		others := slices.DeleteFunc(slices.Clone(t.changes), func(c cluster.Change) bool { return c.Key == change.Key })
		t = s.try(append(others, change), nil)
	}
	return t, false
}

// fairScheduler helps only by its larger default AM share.
func (s *search) fairScheduler() {
	if s.Model.Cluster.Scheduler().Kind == cluster.Fair {
		return
	}
	t := s.try([]cluster.Change{{Key: "yarn.resourcemanager.scheduler.class", Value: cluster.Fair.Class()}}, nil)
	if !s.works(t) {
		s.useless("the Fair Scheduler")
		return
	}
	s.offer(t, s.fix(t, "Use the Fair Scheduler", "queues and their guarantees must be written anew, for the whole cluster"))
}
