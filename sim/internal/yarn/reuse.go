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

// Lists holds slices that one application is done with, for the next.
type Lists[T any] struct{ spare [][]T }

// Get returns an empty slice, which may be nil.
func (l *Lists[T]) Get() []T {
	last := len(l.spare) - 1
	if last < 0 {
		return nil
	}
	list := l.spare[last]
	l.spare = l.spare[:last]
	return list
}

// Put takes a slice back. A long one is let go, lest a small application pin it.
func (l *Lists[T]) Put(list []T) {
	if cap(list) > 0 && cap(list) <= 1024 {
		l.spare = append(l.spare, list[:0])
	}
}

// Shed lets go of the memory that an application needed only while it ran.
func (w *World) Shed(a *App) {
	w.lists.Put(a.Containers)
	a.Containers, a.Reservations = nil, nil
}
