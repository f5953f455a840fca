package memcap

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// arena is the step in which Go takes address space.
const arena = 64 << 20

// roomUnderUlimit is what `ulimit -v` and `ulimit -d` leave for the heap. Go
// reserves most of a gigabyte of address space before main starts.
func roomUnderUlimit() int64 {
	var size, data, other int64
	statm, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(statm), &size, &other, &other, &other, &other, &data) // Without /proc, both stay 0.
	room := int64(math.MaxInt64)
	for resource, pages := range map[int]int64{syscall.RLIMIT_AS: size, syscall.RLIMIT_DATA: data} {
		var l syscall.Rlimit
		if syscall.Getrlimit(resource, &l) == nil && l.Cur < math.MaxInt64 {
			room = min(room, max(int64(l.Cur)-pages*int64(os.Getpagesize())-arena, arena))
		}
	}
	return room
}
