package fixes

import (
	"fmt"
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/dotted"
	"github.com/yarndoc/yarndoc/sim"
)

// Widen finds the least raise of a limit that frees a live application. try
// plays changes; if they do not work it gives the wait that is left, if any.
// The cure's Result is for the caller to fill.
func Widen(c *cluster.Cluster, wait *sim.Wait, try func([]cluster.Change) (left *sim.Wait, ok bool)) (Cure, bool) {
	cure := func(headline string, changes []cluster.Change) (Cure, bool) {
		return Cure{Changes: changes, Fix: finding.Fix{
			Summary: headline + ": " + Describe(c, changes), Checked: true, Cost: limitCosts[wait.Limit], Needs: needs(changes),
		}}, true
	}
	for _, knob := range wait.Knobs {
		steps := leastSteps(knob, func(n int) bool {
			_, ok := try([]cluster.Change{turned(knob, n)})
			return ok
		})
		if change := turned(knob, steps); steps > 0 {
			return cure(fmt.Sprintf("Raise %s from %s to %s", dotted.Last(knob.Key), turned(knob, 0).Value, change.Value), []cluster.Change{change})
		}
	}
	// One limit may stand behind another.
	var changes []cluster.Change
	for left, turns := wait, 0; left != nil && turns < maxTurns; turns++ {
		i := slices.IndexFunc(left.Knobs, func(k finding.Knob) bool { return stepsLeft(k) > 0 })
		if i < 0 {
			break
		}
		change := turned(left.Knobs[i], 1)
		changes = append(slices.DeleteFunc(changes, func(c cluster.Change) bool { return c.Key == change.Key }), change)
		var ok bool
		if left, ok = try(changes); ok {
			return cure("Raise each limit that binds", changes)
		}
	}
	return Cure{}, false
}
