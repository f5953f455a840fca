package main

import (
	"runtime/metrics"
	"testing"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestEveryPaceYieldsToGOGCAndIsUndone(t *testing.T) {
	for _, p := range []pace{lintPace, tezChecksPace} {
		for _, gogc := range []string{"", "100"} {
			t.Setenv("GOGC", gogc)
			before := gcPercent()
			stop := p.keep()
			during := gcPercent()
			stop()
			if after := gcPercent(); after != before || (during == before) != (gogc != "") {
				t.Errorf("%v with GOGC=%s: %d%%, then %d%%, then %d%%", p, gogc, before, during, after)
			}
		}
	}
}
