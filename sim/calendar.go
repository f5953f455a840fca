package sim

import (
	"container/heap"

	"github.com/yarndoc/yarndoc/sim/internal/yarn"
)

// agenda is what is planned for one second.
type agenda struct {
	events  []NodeEvent
	entries []int
	masters []*master
}

// calendar holds the agendas of the seconds to come.
type calendar struct {
	agendas map[int]*agenda
	seconds minHeap
	spare   []*agenda
}

func (c *calendar) at(second int) *agenda {
	a := c.agendas[second]
	if a != nil {
		return a
	}
	if last := len(c.spare) - 1; last >= 0 {
		a, c.spare = c.spare[last], c.spare[:last]
	} else {
		a = new(agenda)
	}
	if c.agendas == nil {
		c.agendas = map[int]*agenda{}
	}
	c.agendas[second] = a
	heap.Push(&c.seconds, second)
	return a
}

func (c *calendar) next() int {
	if len(c.seconds) == 0 {
		return yarn.Never
	}
	return c.seconds[0]
}

// close forgets the earliest agenda.
func (c *calendar) close() {
	second := heap.Pop(&c.seconds).(int)
	a := c.agendas[second]
	delete(c.agendas, second)
	a.events, a.entries, a.masters = a.events[:0], a.entries[:0], a.masters[:0]
	c.spare = append(c.spare, a)
}

type minHeap []int

func (h minHeap) Len() int           { return len(h) }
func (h minHeap) Less(i, j int) bool { return h[i] < h[j] }
func (h minHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *minHeap) Push(x any)        { *h = append(*h, x.(int)) }

func (h *minHeap) Pop() any {
	last := len(*h) - 1
	x := (*h)[last]
	*h = (*h)[:last]
	return x
}
