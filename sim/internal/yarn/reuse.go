package yarn

// ReuseContainers is for a scheduler that keeps no pointer to a container or a
// reservation that is gone. It turns Recycle on.
func (w *World) ReuseContainers() { w.reuses = true }

// Recycle lets a later container take the memory of one that has left its node,
// if it is Dropped. A day has millions, and collecting them costs more than
// scheduling them.
func (w *World) Recycle(c *Container) {
	if c.Dropped && w.reuses {
		c.Dropped = false // a node may report it twice
		w.spare = append(w.spare, c)
	}
}

func (w *World) blank() *Container {
	last := len(w.spare) - 1
	if last < 0 {
		return new(Container)
	}
	c := w.spare[last]
	w.spare = w.spare[:last]
	return c
}

// Ahead is for how many of the containers still wanted a list should make room
// at once. The bound is for requests far beyond what the cluster holds.
func Ahead(wanted int) int { return min(wanted, 256) }
