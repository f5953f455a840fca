package fair

import (
	"slices"

	"github.com/yarndoc/yarndoc/internal/config/fairconf"
	"github.com/yarndoc/yarndoc/sim/internal/yarn"
)

// queue is the state of one queue in one run.
type queue struct {
	rank
	conf     *fairconf.Queue
	parent   *queue
	children []*queue
	policy   policy
	// max is maxResources on the cluster as it is now.
	max resource

	used, amUsed resource
	// asked is a leaf's unmet requests, or the demand of a parent's children.
	asked resource
	// demand and share are as of the last update, and appShare is what each of a
	// leaf's applications had then, if they all had the same.
	demand, share, appShare resource
	// touched is true while the next update has to renew demand, and unshared
	// while it has to divide a share here or below.
	touched, unshared bool

	// running counts the runnable attempts in the queue and below it. Only a
	// leaf lists them, and those that wait for maxRunningApps.
	running           int
	runnable, waiting []*attempt
	// lastFavoured is the latest attempt to which fifo has given the share.
	lastFavoured int

	// A leaf has its asking attempts in groups; a parent, the children with any.
	groups  []*group
	asking  order
	listed  bool
	outlook outlook

	// reserved are the reserved nodes of a queue that has a maximum, and
	// largestReserved is at least each of those reservations.
	reserved        *yarn.NodeSet
	largestReserved resource

	starvation queueStarvation
}

// attempt is one attempt of an application.
type attempt struct {
	rank
	app  *yarn.App
	leaf *queue
	user *user
	// group is nil unless the attempt is offered nodes.
	group *group

	runnable, stopped bool
	// seen is true once an update has noted the attempt's demand.
	seen bool
	// am is the AM's size once it has had its container.
	am resource
	// index is the place in leaf.runnable, and since the number of updates
	// before the attempt came there.
	index, since int
	weight       float32
	// ownShare counts where a leaf's applications have different shares.
	ownShare resource

	starvation appStarvation
}

var spareAttempts yarn.Pool[attempt]

// Reuse implements yarn.Reusable.
func (a *attempt) Reuse() { spareAttempts.Put(a) }

func attemptOf(a *yarn.App) *attempt { return a.State.(*attempt) }

// queueOf returns the state of a queue, which it creates with its parents if need be.
func (s *scheduler) queueOf(conf *fairconf.Queue) *queue {
	if q := s.queues[conf.Path]; q != nil {
		return q
	}
	q := &queue{conf: conf, policy: policies[conf.Policy.V], max: s.maxOf(conf)}
	q.rank = rank{queue: q}
	q.starvation = queueStarvation{atMin: s.world.Now, atFair: s.world.Now}
	if conf.Max.Set {
		nodes := yarn.NewNodeSet(len(s.world.Nodes))
		q.reserved = &nodes
	}
	s.queues[conf.Path] = q
	if s.byPath != nil {
		at, _ := slices.BinarySearchFunc(s.byPath, stepsOf(conf), func(other *queue, steps []string) int {
			return slices.Compare(stepsOf(other.conf), steps)
		})
		s.byPath = slices.Insert(s.byPath, at, q)
	}
	if conf.Leaf {
		s.leaves = append(s.leaves, q)
	}
	if conf.Parent != nil {
		q.parent = s.queueOf(conf.Parent)
		q.parent.children = append(q.parent.children, q)
		q.key = s.queueKey(q, q.used)
	}
	return q
}

func (s *scheduler) maxOf(conf *fairconf.Queue) resource {
	most := conf.Max.V.Of(s.world.Total)
	if s.liftsMax {
		return most.Max(conf.Min.V)
	}
	return most
}

// overMax is the lowest of q and its ancestors that has no room for more, or nil.
func (q *queue) overMax(more resource) *queue {
	for ; q != nil; q = q.parent {
		if !q.used.Add(more).FitsIn(q.max) {
			return q
		}
	}
	return nil
}

// walk visits q and the queues below it, parents first.
func (q *queue) walk(visit func(*queue)) {
	visit(q)
	for _, child := range q.children {
		child.walk(visit)
	}
}

// charge books a container, or with a negative amount refunds it.
func (s *scheduler) charge(a *attempt, amount resource) {
	s.charges++
	s.rekeyApp(a)
	for q := a.leaf; q != nil; q = q.parent {
		q.used = q.used.Add(amount)
		s.rekey(q)
	}
	s.touch(a.leaf)
}

func (s *scheduler) rekeyApp(a *attempt) {
	if a.group != nil {
		a.group.members.move(&a.rank, s.appKey(a, a.app.Used))
	}
}

func (s *scheduler) rekey(q *queue) {
	s.unsorted = s.replaysSorts
	switch {
	case q.listed:
		q.parent.asking.move(&q.rank, s.queueKey(q, q.used))
	case s.replaysSorts && q.parent != nil:
		q.key = s.queueKey(q, q.used)
	}
}

func (s *scheduler) touch(leaf *queue) {
	if !leaf.touched {
		leaf.touched = true
		s.touched = append(s.touched, leaf)
	}
}

// amLimit is the most that a leaf's AMs may hold, given its share and what is
// free on the cluster.
func (s *scheduler) amLimit(q *queue, share, free resource) resource {
	by := float64(q.conf.AMShare.V)
	switch {
	case !q.conf.LimitsAMs():
		return resource{MemoryMB: fairconf.Unlimited, VCores: fairconf.Unlimited, Other: s.noLimitOnOthers()}
	case s.boundedAMs:
		return scaleUp(s.amBase(q, share, free), by)
	}
	limit := yarn.Scale(share, by)
	if q.policy != drf {
		limit.VCores = fairconf.Unlimited
	}
	return limit
}

func (s *scheduler) amBase(q *queue, share, free resource) resource {
	if share.MemoryMB == 0 {
		share.MemoryMB = min(free.MemoryMB, q.max.MemoryMB)
	}
	if share.VCores == 0 {
		share.VCores = min(free.VCores, q.max.VCores)
	}
	if s.amsTakeFreeOthers {
		for name, n := range free.Other.All() {
			if share.Other.Get(name) == 0 {
				share.Other = share.Other.With(name, min(n, q.max.Other.Get(name)))
			}
		}
	}
	return share
}

func (s *scheduler) admitsAM(q *queue, size, free resource) bool {
	return q.amUsed.Add(size).FitsIn(s.amLimit(q, q.share, free))
}
