package capacity

import (
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/capacityconf"
	"github.com/yarndoc/yarndoc/internal/settings"
	"github.com/yarndoc/yarndoc/sim/internal/yarn"
)

func gap(at finding.Origin, format string, args ...any) finding.Finding {
	return finding.New(yarn.RuleNotModelled, finding.Info, at, format, args...)
}

// findGaps names the settings in force that the model leaves out.
func (c *config) findGaps(r *settings.Reader) []finding.Finding {
	var gaps []finding.Finding
	if v := r.Bool(capacityconf.Prefix+"schedule-asynchronously.enable", c.asynchronous); v.V {
		gaps = append(gaps, gap(v.Origin, "%s is on, and the model places containers on heartbeats: the limits are the same, but containers come sooner", v.Key))
	}
	if v := c.conf.Preemption.On; v.V {
		gaps = append(gaps, gap(v.Origin, "%s is on, and the model leaves out preemption", v.Key))
	}
	if v := c.conf.MixedModes; v.V {
		gaps = append(gaps, gap(v.Origin, "%s is off, and the model sizes queues as if it were on", v.Key))
	}
	return gaps
}
