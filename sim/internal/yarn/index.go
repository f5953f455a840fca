package yarn

import (
	"math"
	"math/bits"
)

// AnyVCores is a need of vcores that every active node meets.
const AnyVCores = math.MinInt64 + 1

var absent = Resource{MemoryMB: math.MinInt64, VCores: math.MinInt64}

// freeIndex is a tree of maxima over the nodes' free resources, so that full
// nodes are passed over without being looked at.
type freeIndex struct {
	leaves int
	most   []Resource
}

func newFreeIndex(nodes int) freeIndex {
	leaves := 1 << bits.Len(uint(max(nodes, 1)-1))
	x := freeIndex{leaves, make([]Resource, 2*leaves)}
	for i := range x.most {
		x.most[i] = absent
	}
	return x
}

func (x *freeIndex) clear(node int) { x.set(node, absent) }

func (x *freeIndex) set(node int, free Resource) {
	for i := x.leaves + node; i >= 1 && x.most[i] != free; i /= 2 {
		x.most[i] = free
		free = free.Max(x.most[i^1])
	}
}

func (x *freeIndex) first(from int, need Resource) int {
	if from >= x.leaves || !need.FitsIn(x.most[1]) {
		return Never
	}
	for i := x.leaves + from; ; {
		if need.FitsIn(x.most[i]) {
			if i >= x.leaves {
				return i - x.leaves
			}
			i *= 2
			continue
		}
		// Climb out of every subtree that ends here, then step right.
		i >>= bits.TrailingZeros(^uint(i))
		if i == 0 {
			return Never
		}
		i++
	}
}

// NodeSet is a set of node indexes.
type NodeSet struct {
	words []uint64
	size  int
}

// NewNodeSet makes an empty set for indexes below nodes.
func NewNodeSet(nodes int) NodeSet { return NodeSet{words: make([]uint64, (nodes+63)/64)} }

// Len is the number of members.
func (s *NodeSet) Len() int { return s.size }

// Has reports whether i is a member.
func (s *NodeSet) Has(i int) bool { return s.words[i/64]&(1<<(i%64)) != 0 }

// Add makes i a member.
func (s *NodeSet) Add(i int) {
	if !s.Has(i) {
		s.words[i/64] |= 1 << (i % 64)
		s.size++
	}
}

// AddAll adds the members of a set that was made for as many nodes.
func (s *NodeSet) AddAll(other *NodeSet) {
	for i, word := range other.words {
		s.size += bits.OnesCount64(word &^ s.words[i])
		s.words[i] |= word
	}
}

// Remove makes i no member.
func (s *NodeSet) Remove(i int) {
	if s.Has(i) {
		s.words[i/64] &^= 1 << (i % 64)
		s.size--
	}
}

// Next is the first member at or after from, or Never.
func (s *NodeSet) Next(from int) int {
	at := from / 64
	if s.size == 0 || at >= len(s.words) {
		return Never
	}
	if rest := s.words[at] >> (from % 64); rest != 0 {
		return from + bits.TrailingZeros64(rest)
	}
	for at++; at < len(s.words); at++ {
		if s.words[at] != 0 {
			return at*64 + bits.TrailingZeros64(s.words[at])
		}
	}
	return Never
}
