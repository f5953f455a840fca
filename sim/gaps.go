package sim

import (
	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/settings"
)

func unknownScheduler(s cluster.Scheduler) finding.Finding {
	if s.Unknown {
		return rules.NotModelled.New(s.Origin, "the scheduler's class is not known, so nothing can be simulated")
	}
	return rules.NotModelled.New(s.Origin, "the scheduler %q is not one of Hadoop's three, so nothing can be simulated", s.Class)
}

func unknownBounds(a settings.Bounds) []finding.Finding {
	var gaps []finding.Finding
	for _, v := range []settings.Value[int64]{a.Min.Memory, a.Min.VCores, a.Max.Memory, a.Max.VCores} {
		if v.Unknown {
			gaps = append(gaps, rules.NotModelled.New(v.Origin, "the value of %s is not known, so nothing can be simulated", v.Key))
		}
	}
	return gaps
}

// unmodelledSwitches are features that change scheduling under any scheduler.
var unmodelledSwitches = []struct{ key, feature string }{
	{"yarn.resourcemanager.opportunistic-container-allocation.enabled", "opportunistic containers"},
	{"yarn.nodemanager.distributed-scheduling.enabled", "distributed scheduling"},
	{"yarn.resourcemanager.reservation-system.enable", "the reservation system"},
	{"yarn.federation.enabled", "federation"},
	{"yarn.resourcemanager.nodemanagers.heartbeat-interval-scaling-enable", "heartbeats that follow a node's load"},
}

// commonGaps names what no scheduler's model covers.
func commonGaps(r *settings.Reader, bounds settings.Bounds) []finding.Finding {
	var gaps []finding.Finding
	for _, s := range unmodelledSwitches {
		if v := r.Bool(s.key, false); v.V {
			gaps = append(gaps, rules.NotModelled.New(v.Origin, "%s is on, and the model leaves out %s", s.key, s.feature))
		}
	}
	if v := r.Long("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 1000); v.V != 1000 {
		gaps = append(gaps, rules.NotModelled.New(v.Origin, "%s is %d, and the model has a heartbeat each second; times will differ", v.Key, v.V))
	}
	if v := r.Trimmed("yarn.resource-types", ""); v.V != "" {
		gaps = append(gaps, rules.NotModelled.New(v.Origin, "the model counts only memory and vcores, not %s", v.V))
	}
	if v := r.Trimmed("yarn.resourcemanager.placement-constraints.handler", "disabled"); v.V != "disabled" {
		gaps = append(gaps, rules.NotModelled.New(v.Origin, "%s is %q, and the model leaves out placement constraints", v.Key, v.V))
	}
	for _, group := range r.Cluster().Nodes() {
		if least := bounds.Min.Resource(); !least.FitsIn(group.Size) {
			gaps = append(gaps, rules.NodeBelowMinimum.New(group.Origin,
				"nodes of %v are smaller than the minimum allocation of %v, so the ResourceManager turns them away", group.Size, least))
		}
	}
	return gaps
}
