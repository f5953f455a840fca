package yarn

import (
	"math"
	"testing"
)

func TestCalculatorRoundsAsJavaDoes(t *testing.T) {
	r := func(memory, vcores int64) Resource { return Resource{MemoryMB: memory, VCores: vcores} }
	step := r(1024, 1)
	memory, dominant, old := Calculator{}, Calculator{Dominant: true}, Calculator{Dominant: true, FloatShares: true}
	for name, c := range map[string]struct{ got, want Resource }{
		"the float 0.7 is under 0.7":       {memory.ScaleDown(r(10240, 10), 0.7, step), r(6144, 1)},
		"memory rounds to nearest first":   {memory.ScaleUp(r(40960, 40), 0.2, step), r(8192, 1)},
		"the float 0.2 is over 0.2":        {old.ScaleUp(r(40960, 40), 0.2, step), r(9216, 9)},
		"a 32-bit product hides that":      {dominant.ScaleUp(r(40960, 40), 0.2, step), r(8192, 8)},
		"rounding is capped":               {memory.Normalize(r(7000, 3), r(3072, 1), r(8192, 4), r(3072, 1)), r(8192, 1)},
		"vcores are kept when they count":  {dominant.Normalize(r(1, 3), step, r(8192, 4), step), r(1024, 3)},
		"negative amounts round to zero":   {dominant.RoundDown(r(-1500, -2), step), r(-1024, -2)},
		"no users share nothing":           {memory.Split(r(4096, 4), 0), r(0, 0)},
		"weights round up":                 {dominant.SplitByWeight(r(4096, 4), 1.5), r(2731, 3)},
		"the dominant share picks a whole": {dominant.Min(r(10240, 10), r(1024, 5), r(4096, 1)), r(4096, 1)},
		"the smaller share breaks a tie":   {dominant.Max(r(10240, 10), r(1024, 5), r(5120, 2)), r(5120, 2)},
		"NaN is zero":                      {Scale(r(1, 1), math.NaN()), r(0, 0)},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
