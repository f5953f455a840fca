package fair

import (
	"fmt"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/internal/config/fairconf"
	"github.com/yarndoc/yarndoc/sim/internal/yarn"
)

type scheduler struct {
	*config
	world  *yarn.World
	placer fairconf.Placer
	root   *queue
	queues map[string]*queue
	// leaves are in order of creation.
	leaves []*queue
	users  map[string]*user
	// byPath is nil until Queues has sorted them, and is kept in order from then on.
	byPath []*queue

	// free is what Hadoop's metrics hold as available: they lag within a heartbeat.
	free resource
	// resized is true from a change of the nodes until settle has followed it up.
	resized          bool
	smallestNode     resource
	mostReservations int

	// What the next update has to do: redivide is true once a queue has become
	// active or idle.
	unseen   []*attempt
	touched  []*queue
	redivide bool

	// due are the nodes with a reservation or a promise that has to be looked at.
	due yarn.NodeSet
	// unsorted is true until a heartbeat has sorted every parent's children.
	unsorted bool

	attempts, updates, charges, releases int

	// preemption is nil if it is off.
	preemption *preemption

	// Room for dividing shares.
	claims    []claim
	claimants []claimant
}

func (c *config) New(w *yarn.World) yarn.Scheduler {
	w.LightReservations()
	s := &scheduler{
		config: c, world: w, placer: c.NewPlacer(), due: yarn.NewNodeSet(len(w.Nodes)),
		queues: make(map[string]*queue, len(c.initial)), users: map[string]*user{}, smallestNode: boundless,
	}
	for _, n := range w.Nodes {
		s.smallestNode = s.smallestNode.Min(n.Total)
	}
	for _, q := range c.initial {
		s.queueOf(q)
	}
	s.root = s.queueOf(c.Root)
	if c.Preemption.V {
		s.preemption = newPreemption(s)
	} else {
		w.ReuseContainers()
	}
	return s
}

func (s *scheduler) AddAttempt(app *yarn.App) {
	s.attempts++
	// The first attempt is the one that Submit made.
	a := attemptOf(app)
	if a.app != nil {
		a = &attempt{leaf: a.leaf}
	}
	a.app, a.user, a.weight, a.seen = app, s.userOf(app.User), 1, !s.needsDemand
	a.rank = rank{start: s.attempts, attempt: a}
	a.starvation.atFair = s.world.Now
	app.State = a
	if !a.seen {
		s.unseen = append(s.unseen, a)
	}
	if app.Admitted || a.mayRun() {
		s.makeRunnable(a)
	} else {
		a.wait()
	}
}

func (s *scheduler) RemoveAttempt(app *yarn.App) {
	a := attemptOf(app)
	for len(app.Reservations) > 0 {
		s.unreserve(app.Reservations[0].Node)
	}
	a.stopped = true
	a.starveOfMin(resource{})
	a.leaf.amUsed = a.leaf.amUsed.Sub(a.am)
	a.leaf.forget()
	if a.runnable {
		s.retire(a)
	} else {
		a.stopWaiting()
	}
}

func (*scheduler) Remove(*yarn.App) {}

func (s *scheduler) Asked(app *yarn.App, ask *yarn.Ask, before yarn.Ask) {
	a := attemptOf(app)
	a.leaf.asked = a.leaf.asked.Add(ask.Size.Times(int64(ask.Count))).Sub(before.Size.Times(int64(before.Count)))
	s.touch(a.leaf)
	if ask.Count == 0 || before.Count == 0 || ask.Size != before.Size {
		s.askChanged(a)
	}
}

// askChanged follows a request's coming, going or change of size.
func (s *scheduler) askChanged(a *attempt) {
	s.file(a)
	for _, c := range a.app.Reservations {
		s.due.Add(c.Node.Index)
	}
}

func (s *scheduler) Adopted(c *yarn.Container) {
	a := attemptOf(c.App)
	if c.IsAM() {
		a.am = c.Size
		a.leaf.amUsed = a.leaf.amUsed.Add(c.Size)
	}
	s.charge(a, c.Size)
	s.doubtReservations(a.leaf)
}

func (s *scheduler) Released(c *yarn.Container) {
	a := attemptOf(c.App)
	s.releases++
	s.free = s.world.Total.Sub(s.world.Used)
	s.charge(a, c.Size.Times(-1))
	mayStartReserving := a.group != nil && s.reserveIfStarved && !a.leaf.outlook.reserves
	if mayStartReserving && s.starved(a) && !s.under(a.leaf.policy, a.app.Used.Add(c.Size), s.shareOf(a)) {
		a.leaf.forget()
	}
	if c.Node.Reserved != nil {
		s.due.Add(c.Node.Index)
	}
	if s.preemption != nil {
		s.preemption.released(c)
	}
}

func (s *scheduler) NodeAdded(n *yarn.Node) {
	s.resized = true
	if s.preemption != nil {
		s.preemption.nodeAdded(n)
	}
}

func (s *scheduler) NodeRemoved(n *yarn.Node) {
	s.resized = true
	if n.Reserved != nil {
		s.unreserve(n)
	}
	s.due.Remove(n.Index)
	if s.preemption != nil {
		s.preemption.nodeRemoved(n)
	}
}

// settle renews what depends on the size of the cluster, once for any number of nodes.
func (s *scheduler) settle() {
	if s.resized {
		s.resize()
	}
}

func (s *scheduler) resize() {
	s.resized, s.redivide = false, true
	s.free = s.world.Total.Sub(s.world.Used)
	s.mostReservations = int(yarn.Truncate(math.Ceil(float64(float32(s.world.ActiveNodes) * s.ReservableNodes.V))))
	s.root.walk(func(q *queue) {
		q.max, q.unshared, q.outlook.known = s.maxOf(q.conf), true, false
		s.rekey(q)
		s.doubtReservations(q)
		if q.conf.Leaf {
			s.touch(q)
		}
		for _, a := range q.runnable {
			s.rekeyApp(a)
		}
	})
}

func (s *scheduler) Tick() {
	s.settle()
	if s.preemption == nil {
		s.update()
	} else {
		s.preemption.tick()
	}
}

func (s *scheduler) Wake() int {
	if s.preemption == nil {
		return yarn.Never
	}
	return s.preemption.wake()
}

func (s *scheduler) Headroom(a *yarn.App) resource {
	s.settle()
	q := attemptOf(a).leaf
	room := s.world.Total.Sub(s.world.Used).Min(q.max.Sub(q.used))
	owed := excess(q.share, q.used)
	if q.policy != drf {
		owed.VCores = room.VCores
	}
	return room.Min(owed)
}

// excess is a - b, with no part below 0.
func excess(a, b resource) resource { return a.Sub(b).Max(resource{}) }

func (s *scheduler) Queues() []yarn.QueueState {
	s.settle()
	if s.byPath == nil {
		s.sortByPath()
	}
	states, total := make([]yarn.QueueState, 0, len(s.byPath)), s.world.Total
	for _, q := range s.byPath {
		state := yarn.QueueState{Path: q.conf.Path, Leaf: q.conf.Leaf, Share: q.share, Max: q.max.Min(total), Used: q.used, AMUsed: q.amUsed}
		if q.conf.Leaf {
			state.AMLimit = s.amLimit(q, q.share, s.free).Min(total)
		}
		states = append(states, state)
	}
	return states
}

func (s *scheduler) sortByPath() {
	order := s.initialByPath
	if len(order) != len(s.queues) {
		order = nil
		for _, q := range s.queues {
			order = append(order, q.conf)
		}
		order = sortedByPath(order)
	}
	s.byPath = make([]*queue, len(order))
	for i, conf := range order {
		s.byPath[i] = s.queueOf(conf)
	}
}

func (s *scheduler) Check() error {
	if s.root.used != s.world.Used {
		return fmt.Errorf("root uses %v and the cluster %v", s.root.used, s.world.Used)
	}
	var broken error
	s.root.walk(func(q *queue) {
		if err := q.check(); err != nil {
			broken = fmt.Errorf("%s %w", q.conf.Path, err)
		}
	})
	return broken
}

func (q *queue) check() error {
	var used, ams, asked resource
	running := len(q.runnable)
	for _, child := range q.children {
		used, asked, running = used.Add(child.used), asked.Add(child.demand), running+child.running
	}
	for _, a := range slices.Concat(q.runnable, q.waiting) {
		used, ams, asked = used.Add(a.app.Used), ams.Add(a.am), asked.Add(a.app.Pending())
	}
	switch {
	case used != q.used || ams != q.amUsed || asked != q.asked:
		return fmt.Errorf("books %v used, %v by AMs and %v asked; its members have %v, %v and %v", q.used, q.amUsed, q.asked, used, ams, asked)
	case running != q.running:
		return fmt.Errorf("counts %d running applications and has %d", q.running, running)
	case slices.ContainsFunc(q.waiting, (*attempt).mayRun):
		return fmt.Errorf("holds back one of %d applications that may run", len(q.waiting))
	}
	lists := []order{q.asking}
	for _, g := range q.groups {
		lists = append(lists, g.members)
	}
	for _, list := range lists {
		if !slices.IsSortedFunc(list, (*rank).compare) {
			return fmt.Errorf("has a list of %d out of order", len(list))
		}
	}
	return nil
}
