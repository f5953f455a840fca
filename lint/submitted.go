package lint

import (
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/oozie"
)

// submitted is what one kind of Oozie server makes of a project. Most clusters of
// a repository have the same kind, before a fix and after it.
type submitted struct {
	project *oozie.Project
	cluster *cluster.Cluster
	report  *oozie.Report
}

// submissionOf returns an earlier check of a target's definitions that holds for it, or nil.
func (v *survey) submissionOf(t *target) *oozie.Report {
	for _, s := range v.submitted {
		if s.project == t.Project && sameOozie(s.cluster, t.Cluster) {
			return s.report
		}
	}
	return nil
}

// sameOozie reports whether two clusters' Oozie servers judge definitions alike.
func sameOozie(a, b *cluster.Cluster) bool {
	differs := func(key string) bool {
		x, _ := a.OozieSite(key)
		y, _ := b.OozieSite(key)
		return x.Value != y.Value
	}
	sameRelease := a.Oozie() == b.Oozie() && a.Vendor() == b.Vendor()
	equallySeen := a.Has(cluster.OozieSiteFile) == b.Has(cluster.OozieSiteFile)
	return sameRelease && equallySeen && !slices.ContainsFunc(slices.Concat(a.Keys("oozie."), b.Keys("oozie.")), differs)
}
