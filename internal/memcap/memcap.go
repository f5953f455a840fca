// Package memcap keeps the process within a limit on its memory. Each input has
// limits of its own; this one is for many inputs that are each within theirs.
package memcap

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// maxMemory is the limit unless GOMEMLIMIT gives another.
	maxMemory = 1 << 30
	// maxPerWorker raises it for a command that uses every core.
	maxPerWorker = 512 << 20
)

// Watch calls stop, which must end the process, just before the limit is passed.
// Workers is how many inputs the command works on at once.
func Watch(workers int, stop func(error)) {
	limit, advice := max(maxMemory, int64(workers)*maxPerWorker), "to allow more, set GOMEMLIMIT, as in GOMEMLIMIT=8GiB"
	if os.Getenv("GOMEMLIMIT") != "" {
		limit = debug.SetMemoryLimit(-1)
	}
	// A ulimit also counts what has been given back to the system.
	room := roomUnderUlimit()
	if room < limit {
		limit, advice = room, "that is what ulimit leaves it"
	}
	if limit == math.MaxInt64 {
		return
	}
	// The collector works hardest from three quarters, and would thrash once
	// nearly all of that is live.
	debug.SetMemoryLimit(limit / 4 * 3)
	use := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	go func() {
		for range time.Tick(10 * time.Millisecond) {
			metrics.Read(use)
			live, mapped, released := int64(use[0].Value.Uint64()), int64(use[1].Value.Uint64()), int64(use[2].Value.Uint64())
			if live > limit/10*7 || mapped-released > limit/10*9 || mapped > room/10*9 {
				stop(fmt.Errorf("the input needs more than the limit of %d MiB of memory; %s", limit>>20, advice))
			}
		}
	}()
}
