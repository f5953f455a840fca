// Package capacityconf reads the Capacity Scheduler's settings into a tree of
// queues in which every value has its origin, and finds what would stop a
// ResourceManager from starting on them.
package capacityconf

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/report/rules"
)

// Unlimited is a count that is not limited.
const Unlimited = math.MaxInt32

// Config is the scheduler's settings as one version of Hadoop reads them. What
// that version lacks has the value that changes nothing. It is immutable.
type Config struct {
	Root *Queue
	// Queues has parents before their children, at their Index.
	Queues []*Queue

	// Dominant is true under the DominantResourceCalculator.
	Dominant settings.Value[bool]
	// MixedModes is true when legacy-queue-mode is off.
	MixedModes settings.Value[bool]
	// MaxApps is for the whole cluster, and QueueMaxApps, if positive, for each
	// leaf without its own.
	MaxApps, QueueMaxApps settings.Value[int64]
	MaxPriority           settings.Value[int64]
	LabelsEnabled         settings.Value[bool]
	// ACLs is true when the queues' ACLs are enforced.
	ACLs bool
	// KeepLooking lets a reservation be swapped for room on another node.
	KeepLooking bool
	// PerHeartbeat is how many containers with no locality a node gets at once.
	PerHeartbeat int
	Preemption   Preemption

	// Problems are invalid settings. With an error among them, the
	// ResourceManager does not start.
	Problems []finding.Finding
	// Unknown are the settings that scheduling needs and that a template, a
	// variable or an unreadable file hides. The tree holds defaults for them.
	Unknown []settings.Value[string]
	// Cut is true if the tree is past yarndoc's limits. Nothing follows from
	// the part that was read, and Problems says only that.
	Cut bool

	cluster  *cluster.Cluster
	profile  profile
	names    names
	mappings []mapping
	// mappingsFor has the places in mappings of those for each subject.
	mappingsFor   map[subject][]int
	override      settings.Value[bool]
	userParallel  map[string]settings.Value[int64]
	usersParallel settings.Value[int64]
}

// loader reads settings into a Config, or into a queue that is created later.
type loader struct {
	*Config
	r        *settings.Reader
	problems []finding.Finding
	unknown  []settings.Value[string]
	hidden   map[string]bool
	// sorted are the scheduler's keys, which each queue searches.
	sorted []string
}

func (c *Config) newLoader() *loader {
	return &loader{Config: c, r: settings.New(c.cluster), hidden: map[string]bool{}}
}

// Load reads a cluster's Capacity Scheduler settings. queuetree.Of has them
// already if that scheduler runs.
func Load(from *cluster.Cluster) *Config {
	c := &Config{cluster: from, names: names{}, profile: history.At(from.Hadoop().Version)}
	l := c.newLoader()
	l.readGlobals()
	c.Root = l.readTree(nil, "root", finding.Origin{})
	if c.Cut {
		return c
	}
	l.readTemplates()
	l.checkTree()
	l.checkUnmodelled()
	l.readMappings()
	l.readPreemption()
	for i := range l.problems {
		l.problems[i].Message += ", so the ResourceManager will not start"
	}
	c.Problems, c.Unknown = slices.Concat(l.r.Problems(), l.problems), l.unknown
	return c
}

func (l *loader) readGlobals() {
	r := l.r
	l.readCalculator()
	l.MaxApps = need(l, settings.ClusterMaxApps.Read(r))
	l.LabelsEnabled = settings.LabelsEnabled.InAnyRelease().Read(r)
	l.ACLs = !l.profile.optionalACLs || settings.ACLsEnabled.Read(r).V
	l.KeepLooking = need(l, settings.KeepLooking.Read(r)).V
	l.MaxPriority = settings.MaxPriority.Read(r)
	l.PerHeartbeat = int(max(settings.OffSwitchPerHeartbeat.Read(r).V, 1))
	l.QueueMaxApps = need(l, settings.EachQueueMaxApps.Read(r))
	if most := settings.MaxPerHeartbeat.Read(r); settings.MaxPerHeartbeat.In(r.Version()) && most.V != -1 {
		l.PerHeartbeat = min(l.PerHeartbeat, int(max(most.V, 1)))
	}
	if !settings.ManyPerHeartbeat.Read(r).V {
		l.PerHeartbeat = 1
	}
	l.usersParallel = need(l, settings.EachUserParallelApps.Read(r))
	l.userParallel = map[string]settings.Value[int64]{}
	for _, user := range l.namesIn(settings.UserParallelApps.Key) {
		l.userParallel[user] = need(l, settings.UserParallelApps.For(user).Read(r))
	}
	legacy := need(l, settings.LegacyQueueMode.Read(r))
	l.MixedModes = with(legacy, !legacy.V)
}

func (l *loader) readCalculator() {
	class := need(l, settings.Calculator.Read(l.r))
	l.Dominant = with(class, class.V == settings.DominantCalculator)
	switch {
	case l.Dominant.V, class.V == settings.MemoryCalculator:
	case strings.HasPrefix(class.V, "org.apache.hadoop.") || !strings.Contains(class.V, "."):
		l.invalid(class, "is no resource calculator; Hadoop has %s and %s", settings.MemoryCalculator, settings.DominantCalculator)
	default:
		// A vendor's class may well exist, but what it does is not known.
		l.unknown = append(l.unknown, class)
	}
}

// UserMaxParallel is how many applications a user may run at once.
func (c *Config) UserMaxParallel(user string) settings.Value[int64] {
	if v, ok := c.userParallel[user]; ok {
		return v
	}
	return c.usersParallel
}

// namesIn lists what stands for the last * of a pattern in the keys that are set.
func (l *loader) namesIn(pattern string) []string {
	star := strings.LastIndex(pattern, "*")
	prefix, suffix := pattern[:star], pattern[star+1:]
	var found []string
	if l.sorted == nil {
		l.sorted = append([]string{}, l.cluster.Keys(settings.CapacityPrefix)...)
	}
	from, _ := slices.BinarySearch(l.sorted, prefix)
	for _, key := range l.sorted[from:] {
		if !strings.HasPrefix(key, prefix) {
			break
		}
		if middle, ok := strings.CutSuffix(key[len(prefix):], suffix); ok && middle != "" {
			found = append(found, middle)
		}
	}
	return found
}

// need notes a value that is hidden. One that is merely invalid is a problem.
func need[T any](l *loader, v settings.Value[T]) settings.Value[T] {
	if !v.Unknown || l.hidden[v.Key] {
		return v
	}
	if s, _ := l.cluster.Get(v.Key); s.Unknown {
		l.hidden[v.Key] = true
		l.unknown = append(l.unknown, with(v, s.Value))
	}
	return v
}

// with is another value from the same place.
func with[T, U any](v settings.Value[T], value U) settings.Value[U] {
	return settings.Value[U]{V: value, Key: v.Key, Origin: v.Origin, Set: v.Set, Unknown: v.Unknown}
}

// refuse notes a fault. What follows from it depends on whether the
// ResourceManager is starting or is creating a queue.
func (l *loader) refuse(rule rules.Rule, at finding.Origin, format string, args ...any) *finding.Finding {
	l.problems = append(l.problems, rule.New(at, format, args...))
	return &l.problems[len(l.problems)-1]
}

// invalid reports a value that Hadoop cannot use, unless it may be overridden.
func (l *loader) invalid(v settings.Value[string], format string, args ...any) {
	if !v.Unknown {
		l.refuse(rules.InvalidValue.About(v.Key), v.Origin, "%s is %q, which %s", v.Key, v.V, fmt.Sprintf(format, args...))
	}
}
