package threads

import (
	"cmp"
	"slices"

	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// Group is the threads that share an owner and a pool.
type Group struct {
	Runtime Runtime `json:"runtime"`
	Threads int     `json:"threads"`
	// Pool is the name that its threads share, with N for a number. For native
	// threads, that is the pool whose calls created them.
	Pool string `json:"pool,omitempty"`
	// Callers counts the JVM's live threads of that pool.
	Callers  int      `json:"callers,omitempty"`
	Library  string   `json:"library,omitempty"`
	Jar      string   `json:"jar,omitempty"`
	Via      []string `json:"via,omitempty"`
	Basis    Basis    `json:"basis,omitempty"`
	Sureness string   `json:"sureness"`
}

func (g Group) native() bool { return g.Runtime != JVM && g.Runtime != Unknown }

const (
	// kernelName is how much of a name the kernel keeps.
	kernelName = 15
	// serviceThreads bounds the JVM's threads that its own count leaves out,
	// beside a few for each CPU.
	serviceThreads = 20
)

var digits = lazyregexp.New(`\d+`)

func poolOf(name string) string { return digits.ReplaceAllString(name, "N") }

// Groups sums the threads up, the most numerous first.
func (c *Capture) Groups(deps Dependencies) []Group {
	// A thread dump has the whole of a name that the kernel cut.
	whole, callers := map[string]string{}, map[string]int{}
	for _, t := range c.Threads {
		if runtimeOf(t.Library) == JVM {
			whole[poolOf(t.Name[:min(len(t.Name), kernelName)])] = poolOf(t.Name)
			callers[poolOf(t.Name)]++
		}
	}
	type key struct{ library, pool string }
	var groups []Group
	index := map[key]int{}
	for _, t := range c.Threads {
		g := Group{Runtime: runtimeOf(t.Library), Pool: poolOf(t.Name), Basis: t.Basis}
		if g.Runtime != JVM {
			g.Pool = cmp.Or(whole[g.Pool], g.Pool)
			g.Callers = callers[g.Pool]
		}
		if g.native() && t.Library != string(g.Runtime) {
			g.Library = t.Library
		}
		k := key{g.Library + string(g.Runtime), g.Pool}
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, g)
		}
		groups[index[k]].Threads++
	}
	groups = c.estimate(groups)
	libraries := map[Runtime][]string{}
	for _, l := range c.Libraries {
		libraries[runtimeOf(l)] = append(libraries[runtimeOf(l)], l)
	}
	for i := range groups {
		g := &groups[i]
		// A runtime that was told by name is the one library of its kind, if there is just one.
		same := libraries[g.Runtime]
		if g.Library == "" && g.native() && len(same) == 1 {
			g.Library = same[0]
		}
		g.Jar, g.Sureness = jarOf(g.Library), g.Basis.Sureness()
		if g.Jar != "" {
			g.Via = deps.Path(g.Jar)
		}
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return b.Threads - a.Threads })
	return groups
}

// estimate shares out the threads whose owners were not seen, where they are
// most of the process: by the stacks in its mappings, or else by the JVM's count.
func (c *Capture) estimate(groups []Group) []Group {
	var seen, unseen []Group
	left, pool := 0, ""
	for _, g := range groups {
		if g.Runtime == Unknown || g.Runtime == Native {
			unseen, left = append(unseen, g), left+g.Threads
		} else {
			seen = append(seen, g)
		}
	}
	if len(unseen) > 0 {
		pool = slices.MaxFunc(unseen, func(a, b Group) int { return a.Threads - b.Threads }).Pool
	}
	if c.Unlisted {
		left = 1 << 30
	} else if left*2 <= len(c.Threads) {
		return groups
	}
	found := false
	for _, r := range []Runtime{GNU, Intel, LLVM, Native} {
		if n := min(c.Stacks[r], left); n > 1 {
			seen, left, found = append(seen, Group{Runtime: r, Threads: n, Pool: pool, Basis: ByStack}), left-n, true
		}
	}
	if beyond := left - c.JavaThreads - serviceThreads - 3*c.CPUs; !found && c.JavaThreads > 0 && beyond > 0 {
		seen, left, found = append(seen, Group{Runtime: Native, Threads: beyond, Pool: pool, Basis: ByCount}), left-beyond, true
	}
	switch {
	case c.Unlisted && len(c.Threads) == 0:
		return append(seen, Group{Runtime: JVM, Threads: c.Stacks[JVM], Basis: ByStack})
	case c.Unlisted:
		return seen
	case !found && c.Stacks[JVM]*10 < left*9 && c.JavaThreads == 0, !found && unseen[0].Runtime == Native:
		return groups
	case left > 0 && unseen[0].Runtime == Native:
		return append(seen, Group{Runtime: Native, Threads: left, Basis: ByDump})
	case left > 0 && c.IsJVM:
		return append(seen, Group{Runtime: JVM, Threads: left, Basis: ByCount})
	case left > 0:
		return append(seen, Group{Runtime: Unknown, Threads: left})
	}
	return seen
}
