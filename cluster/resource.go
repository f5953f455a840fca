package cluster

import (
	"fmt"

	"github.com/yarndoc/yarndoc/finding"
)

// Resource is an amount of memory and virtual cores.
type Resource struct {
	MemoryMB int64 `json:"memoryMB"`
	VCores   int64 `json:"vcores"`
}

// Add returns r + o.
func (r Resource) Add(o Resource) Resource {
	return Resource{r.MemoryMB + o.MemoryMB, r.VCores + o.VCores}
}

// Sub returns r - o, which may be negative.
func (r Resource) Sub(o Resource) Resource {
	return Resource{r.MemoryMB - o.MemoryMB, r.VCores - o.VCores}
}

// Times returns n times r.
func (r Resource) Times(n int64) Resource {
	return Resource{r.MemoryMB * n, r.VCores * n}
}

// Min returns the lesser memory and the lesser vcores of r and o.
func (r Resource) Min(o Resource) Resource {
	return Resource{min(r.MemoryMB, o.MemoryMB), min(r.VCores, o.VCores)}
}

// Max returns the greater memory and the greater vcores of r and o.
func (r Resource) Max(o Resource) Resource {
	return Resource{max(r.MemoryMB, o.MemoryMB), max(r.VCores, o.VCores)}
}

// FitsIn reports whether r is at most o in both memory and vcores.
func (r Resource) FitsIn(o Resource) bool {
	return r.MemoryMB <= o.MemoryMB && r.VCores <= o.VCores
}

// String gives "2048 MB, 1 vcore".
func (r Resource) String() string {
	if r.VCores == 1 {
		return fmt.Sprintf("%d MB, 1 vcore", r.MemoryMB)
	}
	return fmt.Sprintf("%d MB, %d vcores", r.MemoryMB, r.VCores)
}

// NodeGroup is a number of NodeManagers of one size.
type NodeGroup struct {
	Count int
	// Size is what each node offers to containers.
	Size Resource
	// Label is the nodes' partition; empty for the default one.
	Label string
	// Shared makes the partition non-exclusive.
	Shared bool
	// Origin is where the size came from.
	Origin finding.Origin
}
