package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// pace says how far the heap may grow between collections: by slack bytes, or by
// a percentage if that is more. By default Go lets it double, which is too often
// for a small heap, and too much memory for a large one.
type pace struct {
	slack   uint64
	percent int
}

var (
	lintPace       = pace{slack: 80 << 20, percent: 85}
	simulationPace = pace{slack: 56 << 20, percent: 12}
	logPace        = pace{slack: 4 << 20, percent: 12}
	// The checks of a Tez session make large lists, which do not fit in what reading it left free.
	tezChecksPace = pace{percent: 3}
)

// smallestHeap is what Go takes a smaller live heap for, when it sets its goal.
const smallestHeap = 4 << 20

func (p pace) percentAt(live uint64) int {
	return max(int(100*p.slack/max(live, smallestHeap)), p.percent)
}

// keep holds the collector to the pace until stop is called. It does not override GOGC.
func (p pace) keep() (stop func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	percent := p.percentAt(0)
	before, done := debug.SetGCPercent(percent), make(chan struct{})
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for tick := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			metrics.Read(live)
			if due := p.percentAt(live[0].Value.Uint64()); due != percent {
				percent = due
				debug.SetGCPercent(percent)
			}
		}
	}()
	return sync.OnceFunc(func() {
		done <- struct{}{}
		debug.SetGCPercent(before)
	})
}
