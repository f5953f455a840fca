//go:build !linux

package memcap

import "math"

func roomUnderUlimit() int64 { return math.MaxInt64 }
