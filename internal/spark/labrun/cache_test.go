package labrun

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/yarndoc/yarndoc/internal/job/measure"
	"github.com/yarndoc/yarndoc/internal/spark/cache"
)

// counted is what a job's accumulators say of its cached partitions.
type counted struct{ Reads, Computed int }

func (c counted) ratio() float64 { return 100 * float64(c.Reads-c.Computed) / float64(c.Reads) }

func analyse(t *testing.T, name string, pools ...int64) (*cache.Analysis, counted) {
	t.Helper()
	var c counted
	data, err := os.ReadFile(Path(t, name+".json"))
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	return cache.Analyse(Read(t, Path(t, name+".zstd")).Events, measure.Thresholds{}, pools...), c
}

var (
	workloads = []string{"mixed", "nested", "single", "phases", "executors", "chain", "wide"}
	sizes     = []string{"small", "medium", "large"}
)

// Each log must also predict the two sizes at which it was not run.
func TestReplayIsWithinFivePointsOfSpark(t *testing.T) {
	for _, w := range workloads {
		var pools []int64
		truth := map[int64]counted{}
		for _, size := range sizes {
			a, c := analyse(t, "cache-"+w+"-"+size)
			pools, truth[a.PoolBytes] = append(pools, a.PoolBytes), c
		}
		replays := map[int64][]float64{}
		for _, size := range sizes {
			a, _ := analyse(t, "cache-"+w+"-"+size, pools...)
			for _, p := range a.Curve {
				replays[p.PoolBytes] = append(replays[p.PoolBytes], 100*p.LRU.HitRatio)
			}
		}
		for _, pool := range pools {
			want, got := truth[pool].ratio(), replays[pool]
			if t.Logf("%-9s %7s: Spark %4.1f, replays %4.1f", w, measure.Bytes(pool), want, got); len(got) != len(sizes) {
				t.Errorf("%s: only %d replays", w, len(got))
			}
			limit := 5.0
			if w == "chain" && pool == pools[0] {
				limit = 7 // the known miss of docs/job-accuracy.md
			}
			for i, ratio := range got {
				if math.Abs(ratio-want) > limit {
					t.Errorf("%s at %s, from the %s log: %.1f%%, and Spark had %.1f%%", w, measure.Bytes(pool), sizes[i], ratio, want)
				}
			}
		}
	}
}

func TestObservedCountsAreSparks(t *testing.T) {
	names := []string{"disk", "unlogged", "eviction", "eviction-twin"}
	for _, w := range workloads {
		for _, size := range sizes {
			names = append(names, w+"-"+size)
		}
	}
	for _, name := range names {
		a, want := analyse(t, "cache-"+name)
		if got := (counted{a.Observed.Reads, a.Observed.First + a.Observed.Recomputed}); got != want {
			t.Errorf("%s: %+v, and Spark counted %+v", name, got, want)
		}
		if a.Inferred != (name == "unlogged") || a.Inferred != (len(a.Curve) == 0) {
			t.Errorf("%s: inferred is %v, with %d points", name, a.Inferred, len(a.Curve))
		}
	}
}
