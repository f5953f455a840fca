package submit

import (
	"fmt"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/oozie/internal/appfiles"
)

// A few small files can stand for billions of actions: sub-workflows call several
// more, and a bundle starts one workflow again and again.
const (
	// maxNodes bounds one app. Past it, the app is laid out anew with each
	// sub-workflow only once, so that every file is still checked.
	maxNodes = 50_000
	// maxRepeatedNodes bounds all jobs together, but for the first of each definition.
	maxRepeatedNodes = 500_000
	// maxDepth is the default of oozie.action.subworkflow.max.depth.
	maxDepth = 50
)

// These count as a node, or a few large nodes would escape the limits.
const (
	propertiesPerNode = 16
	bytesPerNode      = 4 << 10
)

// nodesOf is what a job counts for. Its definition must be well formed.
func nodesOf(j *Job) int {
	nodes := 0
	for _, e := range j.Root.Children {
		if _, isNode := NodeKinds[e.Name]; isNode || e.Name == "coordinator" {
			nodes++
		}
	}
	return max(nodes, 1, len(j.File.Data)/bytesPerNode) + len(j.Scope.own)/propertiesPerNode
}

// countRepeat notes a job of a definition that has had one before.
func (s *Set) countRepeat(j *Job) {
	s.repeated += nodesOf(j)
	if s.repeated > maxRepeatedNodes && s.refusal == nil {
		s.refusal = fmt.Errorf("%s: the definitions that are started more than once, as this is, by the files given and those beside them, come to more than the limit of %d nodes",
			j.File.Path, maxRepeatedNodes)
	}
}

// limitAt returns the gap for a sub-workflow that is not to be inlined.
func (in *inliner) limitAt(f *appfiles.File, call finding.Origin) (gap Gap, past bool) {
	gap = Gap{Kind: "limit", Name: "sub-workflows", Origin: call}
	switch app := in.app; {
	case len(in.path) >= maxDepth:
		gap.Reason = fmt.Sprintf("they nest deeper than the limit of %d levels", maxDepth)
	case app.once[f]:
		gap.Reason = fmt.Sprintf("they bring the app past the limit of %d nodes, so only the first call of each was followed", maxNodes)
	case app.once != nil:
		app.once[f] = true
		return Gap{}, false
	case app.nodes >= maxNodes || in.refusal != nil:
		// This layout is dropped, with its gaps.
		app.overflowed = true
	default:
		return Gap{}, false
	}
	return gap, true
}
