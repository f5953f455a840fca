package yarn

import (
	"fmt"
	"maps"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
)

// Fit says how a scheduler matches a request with nodes.
type Fit struct {
	// VCores is true if vcores must fit as well as memory.
	VCores bool
	// Labels is true if a request goes only to nodes of its partition.
	Labels bool
	// NoBorrowing leaves out the nodes of shared partitions.
	NoBorrowing bool
}

func (f Fit) in(size, room Resource) bool {
	return size.MemoryMB <= room.MemoryMB && (!f.VCores || size.VCores <= room.VCores)
}

func (f Fit) show(r Resource) string {
	if f.VCores {
		return r.String()
	}
	return fmt.Sprintf("%d MB", r.MemoryMB)
}

// candidates are the active nodes that a request may use. An AM does not
// borrow a shared partition.
func (w *World) candidates(ask *Ask, fit Fit) []*Node {
	var nodes []*Node
	for _, n := range w.Nodes {
		borrows := n.Shared && !fit.NoBorrowing && ask.Label == "" && ask.Priority != AMPriority
		if n.Active && (!fit.Labels || n.Label == ask.Label || borrows) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// NoNode returns the Block of a request that no node in service could hold
// even if it were empty, or the zero Block. It is the deepest cause, so Explain
// tests it before any queue's limit.
func (w *World) NoNode(ask *Ask, fit Fit) Block {
	needs := finding.Fact{Label: "needs", Value: fit.show(ask.Size)}
	if w.ActiveNodes == 0 {
		return Block{Limit: finding.NoActiveNodes, Name: "a cluster with no node in service", Never: true, Facts: []finding.Fact{
			{Label: "in service", Value: fmt.Sprintf("0 of %d nodes", len(w.Nodes))}, needs,
		}}
	}
	nodes := w.candidates(ask, fit)
	if len(nodes) == 0 {
		partition := "the default partition"
		if ask.Label != "" {
			partition = fmt.Sprintf("the partition %q", ask.Label)
		}
		return Block{Limit: finding.EmptyLabel, Name: partition + ", which has no node,", Never: true, Facts: []finding.Fact{
			{Label: "in service", Value: fmt.Sprintf("0 of %d nodes are in %s", w.ActiveNodes, partition)}, needs,
		}}
	}
	mostMemory, mostVCores := nodes[0].Total, nodes[0].Total
	for _, n := range nodes {
		if fit.in(ask.Size, n.Total) {
			return Block{}
		}
		if n.Total.MemoryMB > mostMemory.MemoryMB {
			mostMemory = n.Total
		}
		if n.Total.VCores > mostVCores.VCores {
			mostVCores = n.Total
		}
	}
	facts := []finding.Fact{{Label: "largest node", Value: fit.show(mostMemory)}}
	if fit.VCores && mostVCores.VCores > mostMemory.VCores {
		facts = append(facts, finding.Fact{Label: "most vcores", Value: fit.show(mostVCores)})
	}
	return Block{Limit: finding.FitsNoNode, Name: "the size of the nodes", Never: true, Facts: append(facts, needs)}
}

// NoRoom returns the Block of a request for which no node has room now, or the
// zero Block if one has.
func (w *World) NoRoom(a *App, ask *Ask, fit Fit) Block {
	if b := w.NoNode(ask, fit); b.Limit != "" {
		return b
	}
	var total, free, roomiest Resource
	holders, reservers := AppSet{}, AppSet{}
	reserved := 0
	nodes := w.candidates(ask, fit)
	for _, n := range nodes {
		total, free = total.Add(n.Total), free.Add(n.Free())
		if n.Free().MemoryMB > roomiest.MemoryMB {
			roomiest = n.Free()
		}
		if fit.in(ask.Size, n.Free()) {
			if n.Reserved == nil || n.Reserved.App == a {
				return Block{}
			}
			reserved++
			reservers.Add(n.Reserved.App)
		}
		if fit.in(ask.Size, n.Total) {
			for _, c := range n.Containers {
				holders.Add(c.App)
			}
		}
	}
	b := Block{Limit: finding.ClusterFull, Name: "the cluster's memory", Holders: holders.Sorted(), Facts: []finding.Fact{
		{Label: "nodes", Value: fmt.Sprintf("%s on %d in service", fit.show(total), len(nodes))},
		{Label: "free", Value: fmt.Sprintf("%s, at most %s on one node", fit.show(free), fit.show(roomiest))},
	}}
	switch {
	case reserved > 0:
		b.Limit, b.Name, b.Holders = finding.NodesReserved, "the room on the nodes", reservers.Sorted()
		b.Facts = append(b.Facts, finding.Fact{Label: "reserved", Value: fmt.Sprintf("every node with room (%d), for another application", reserved)})
	case fit.in(ask.Size, free):
		b.Limit, b.Name = finding.Fragmented, "the room on any one node"
	case ask.Size.MemoryMB <= free.MemoryMB:
		b.Name = "the cluster's vcores"
	}
	b.Facts = append(b.Facts, finding.Fact{Label: "needs", Value: fit.show(ask.Size)})
	return b
}

// AppSet gathers the holders of a limit.
type AppSet map[*App]struct{}

// Add makes a a member.
func (s AppSet) Add(a *App) { s[a] = struct{}{} }

// Sorted lists the members in order of ID.
func (s AppSet) Sorted() []*App {
	return slices.SortedFunc(maps.Keys(s), func(a, b *App) int { return a.ID - b.ID })
}
