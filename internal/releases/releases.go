// Package releases holds what differs between releases of Hadoop as data.
package releases

import (
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
)

// Change is what one release did to a profile P of Hadoop's behaviour.
type Change[P any] struct {
	since cluster.Version
	apply func(*P)
}

// Since makes the change that a release brought.
func Since[P any](major, minor, patch int, apply func(*P)) Change[P] {
	return Change[P]{cluster.Version{Major: major, Minor: minor, Patch: patch}, apply}
}

// History lists changes, oldest first.
type History[P any] []Change[P]

// At returns the profile of a release.
func (h History[P]) At(v cluster.Version) P {
	var p P
	for _, change := range h {
		if v.Compare(change.since) >= 0 {
			change.apply(&p)
		}
	}
	return p
}

// ComparedLines are the lines, as major and minor, whose real ResourceManagers
// the simulator is compared with.
var ComparedLines = [][2]int{{2, 7}, {2, 10}, {3, 1}, {3, 3}, {3, 4}, {3, 5}}

// Compared reports whether a release is of one of the ComparedLines.
func Compared(v cluster.Version) bool {
	return slices.Contains(ComparedLines, [2]int{v.Major, v.Minor})
}
