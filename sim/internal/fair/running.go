package fair

import "slices"

// user is one user's account with maxRunningApps.
type user struct {
	running int
	most    int64
	waiting []*attempt
}

func (s *scheduler) userOf(name string) *user {
	u := s.users[name]
	if u == nil {
		u = &user{most: s.UserMaxApps(name).V}
		s.users[name] = u
	}
	return u
}

func (u *user) full() bool { return int64(u.running) >= u.most }

func (q *queue) full() bool { return int64(q.running) >= q.conf.MaxApps.V }

// firstFull is the lowest of q and its ancestors that runs all it may, or nil.
func (q *queue) firstFull() *queue {
	for q != nil && !q.full() {
		q = q.parent
	}
	return q
}

func (a *attempt) mayRun() bool { return !a.user.full() && a.leaf.firstFull() == nil }

func (s *scheduler) makeRunnable(a *attempt) {
	q := a.leaf
	a.runnable, a.index, a.since = true, len(q.runnable), s.updates
	q.runnable = append(q.runnable, a)
	s.count(a, 1)
	s.file(a)
}

func (s *scheduler) count(a *attempt, change int) {
	a.user.running += change
	for q := a.leaf; q != nil; q = q.parent {
		s.redivide = s.redivide || q.running == 0 || q.running+change == 0
		q.running += change
	}
	a.leaf.unshare()
}

func (a *attempt) wait() {
	a.leaf.waiting = append(a.leaf.waiting, a)
	a.user.waiting = append(a.user.waiting, a)
}

func (a *attempt) stopWaiting() {
	a.leaf.waiting, a.user.waiting = without(a.leaf.waiting, a), without(a.user.waiting, a)
}

func without(list []*attempt, a *attempt) []*attempt {
	if list[0] == a {
		return list[1:]
	}
	at, _ := slices.BinarySearchFunc(list, a, func(x, y *attempt) int { return x.start - y.start })
	return slices.Delete(list, at, at+1)
}

// retire takes an attempt out and gives its places to the oldest that may run.
func (s *scheduler) retire(a *attempt) {
	var highest *queue
	for q := a.leaf; q != nil; q = q.parent {
		if q.full() {
			highest = q
		}
	}
	userWasFull := a.user.full()

	list := a.leaf.runnable
	last := list[len(list)-1]
	last.index, list[a.index] = a.index, last
	list[len(list)-1] = nil
	a.leaf.runnable, a.runnable = list[:len(list)-1], false
	s.count(a, -1)
	s.file(a)

	for {
		var next *attempt
		if highest != nil && highest.firstFull() == nil {
			next = highest.oldestToRun(nil)
		}
		if userWasFull && !a.user.full() {
			next = oldestToRun(a.user.waiting, next)
		}
		if next == nil {
			return
		}
		next.stopWaiting()
		s.makeRunnable(next)
	}
}

func (q *queue) oldestToRun(best *attempt) *attempt {
	if q.full() {
		return best
	}
	for _, child := range q.children {
		best = child.oldestToRun(best)
	}
	return oldestToRun(q.waiting, best)
}

// oldestToRun returns the first of the list that may run, if it is older than best.
func oldestToRun(waiting []*attempt, best *attempt) *attempt {
	for _, a := range waiting {
		if best != nil && a.start >= best.start {
			break
		}
		if a.mayRun() {
			return a
		}
	}
	return best
}
