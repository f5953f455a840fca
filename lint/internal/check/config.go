package check

import (
	"errors"
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/probe"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/sim"
)

// What keeps the configuration from being read, the ResourceManager from
// starting, or the simulator from modelling it.
var _ = register("the cluster's configuration", func(p *Pass) {
	problems := p.Cluster.Problems()
	for _, f := range problems {
		p.report.Add(f)
	}
	found := startFindings(p.Model)
	for _, f := range found {
		// A file that could not be read has its finding already.
		if p.Model.Sim == nil && f.Severity == finding.Info && len(problems) > 0 {
			continue
		}
		if f.Severity == finding.Error {
			p.ofHadoop(&f)
		}
		if f.Rule == rules.NotModelled.ID && len(p.Apps) == 0 && p.Model.Sim != nil {
			continue
		}
		p.report.Add(f)
	}
	if p.Model.Sim == nil && len(p.Apps) > 0 {
		p.Report("unusable", rules.NotChecked.New(finding.Origin{},
			"queues, sizes and deadlocks were not checked, as the cluster's configuration cannot be simulated"))
	}
})

func startFindings(m *probe.Model) []finding.Finding {
	var refused *sim.ConfigError
	if errors.As(m.Unusable, &refused) {
		return refused.Findings
	}
	return m.Sim.Gaps()
}

// ofHadoop softens an error that some supported version of Hadoop would not
// give, unless the version is known.
func (p *Pass) ofHadoop(f *finding.Finding) {
	used := p.Cluster.Hadoop()
	for _, v := range candidates(used, cluster.HadoopLines()) {
		refuses := slices.ContainsFunc(startFindings(p.Model.WithHadoop(v)), func(g finding.Finding) bool {
			return g.Severity == finding.Error
		})
		if !refuses {
			var assumed assumptions
			assumed.add("Hadoop is %v; it is not so on %v (give the version with --hadoop)", used.Version, v)
			assumed.apply(f)
			return
		}
	}
}
