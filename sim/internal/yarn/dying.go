package yarn

// RoomWatcher is a Scheduler that wants to know when a killed container at last
// leaves its node. Released has told it of the container before.
type RoomWatcher interface {
	Vacated(c *Container)
}

// hasSpoken reports whether a node's heartbeat of this second has begun.
func (w *World) hasSpoken(n *Node) bool { return n.Index <= w.Turn }

// lingers reports whether a container that is killed now keeps its room until
// its node confirms the end. That is so once the node has reported its launch,
// which it does in the second after the grant.
func (w *World) lingers(c *Container) bool {
	return w.awaitsNodes && (w.Now > c.Start+1 || w.Now == c.Start+1 && w.hasSpoken(c.Node))
}

// linger books the two heartbeats that a kill takes: the node hears of it at
// its next, and confirms it at the one after.
func (w *World) linger(c *Container) {
	c.goneAt = w.Now + 1
	if w.hasSpoken(c.Node) {
		c.goneAt++
	}
	c.Node.Dying = append(c.Node.Dying, c)
}

// Reap frees the room of the killed containers whose end a node confirms now.
func (w *World) Reap(n *Node) {
	if len(n.Dying) > 0 {
		w.reap(n, w.Now)
	}
}

func (w *World) reap(n *Node, until int) {
	kept := n.Dying[:0]
	for _, c := range n.Dying {
		if c.goneAt > until {
			kept = append(kept, c)
			continue
		}
		w.occupy(n, c.Size.Times(-1))
		if watcher, ok := w.scheduler.(RoomWatcher); ok {
			watcher.Vacated(c)
		}
	}
	n.Dying = kept
}
