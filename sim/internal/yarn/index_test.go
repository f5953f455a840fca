package yarn

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// scan is the plain search that the indexes stand in for.
func scan[T any](list []T, from int, match func(T) bool) int {
	if at := slices.IndexFunc(list[min(from, len(list)):], match); at >= 0 {
		return from + at
	}
	return Never
}

func TestNodeSetFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, nodes := range []int{1, 64, 65, 4096, 9000} {
		set, members := NewNodeSet(nodes), make([]bool, nodes)
		var recent [3]int // few members leave whole words empty
		for i := range 300 {
			at := &recent[i%len(recent)]
			set.Remove(*at)
			members[*at] = false
			*at = random.IntN(nodes)
			if members[*at] = true; i%2 == 0 {
				set.Add(*at)
			} else {
				other := NewNodeSet(nodes)
				other.Add(*at)
				set.AddAll(&other)
			}
			from := random.IntN(nodes + 1)
			if got, want := set.Next(from), scan(members, from, func(is bool) bool { return is }); got != want {
				t.Fatalf("of %d nodes, the next from %d is %d, want %d", nodes, from, got, want)
			}
		}
	}
}

func TestFreeIndexFindsWhatAScanFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func() Resource { return Resource{MemoryMB: random.Int64N(16), VCores: random.Int64N(16)} }
	for _, nodes := range []int{1, 8, 9, 100} {
		index, free := newFreeIndex(nodes), slices.Repeat([]Resource{absent}, nodes)
		for range 2000 {
			for range random.IntN(5) {
				node := random.IntN(nodes)
				if free[node] = draw(); random.IntN(2) == 0 {
					free[node] = absent
				}
				index.set(node, free[node])
			}
			from, need := random.IntN(nodes+1), draw()
			if got, want := index.first(from, need), scan(free, from, need.FitsIn); got != want {
				t.Fatalf("of %d nodes, the first from %d with %v is %d, want %d", nodes, from, need, got, want)
			}
		}
	}
}
