package check

import (
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/confcheck"
)

func (p *Pass) checkStep() {
	if p.Base == nil {
		return
	}
	isError := func(f finding.Finding) bool { return f.Severity == finding.Error }
	found, _ := confcheck.Step(p.Base, p.Cluster)
	var assumed assumptions
	used := p.Cluster.Hadoop()
	for _, v := range candidates(used, cluster.HadoopLines())[1:] {
		if len(assumed) > 0 || !slices.ContainsFunc(found, isError) {
			break
		}
		// A version that would not run on the base is not the user's.
		if other, runs := confcheck.Step(p.Base, p.Cluster.WithVersions(v, cluster.Version{})); runs && !slices.ContainsFunc(other, isError) {
			assumed.add(otherHadoop, used.Version, v)
		}
	}
	for _, f := range found {
		if isError(f) {
			assumed.apply(&f)
		}
		p.ReportFile(f)
	}
}
