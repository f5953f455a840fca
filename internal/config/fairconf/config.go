// Package fairconf reads the Fair Scheduler's allocation file and its keys in
// yarn-site.xml as a ResourceManager of the cluster's version would.
package fairconf

import (
	"maps"
	"math"
	"slices"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/settings"
	"github.com/yarndoc/yarndoc/internal/input/hadoopconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
)

// Unlimited stands for a maximum, a count or a timeout that is not set.
const Unlimited = 1 << 50

// Value is a setting. Its Key is the one that --set takes, which for an
// inherited value is that of the ancestor or of the default.
type Value[T any] = settings.Value[T]

// Policy is the order in which a queue serves its children or applications.
type Policy string

// Hadoop's policies.
const (
	Fair Policy = "fair"
	DRF  Policy = "drf"
	FIFO Policy = "fifo"
)

// Config is the Fair Scheduler's settings. It is not changed after Load.
type Config struct {
	Site
	// Root holds the queues that exist when the ResourceManager has started.
	Root *Queue
	// Rules place an application; the first that yields a queue decides.
	Rules []Rule
	// Unknown is true when some value stands in for one that is not known.
	Unknown bool

	profile  profile
	declared map[string]*declaration
	byPath   map[string]*Queue
	defaults Queue
	userApps map[string]Value[int64]
	anyUser  Value[int64]
}

// Queue is a queue with the values in force for it, inherited ones included.
type Queue struct {
	Path     string
	Parent   *Queue
	Children []*Queue
	Leaf     bool
	// Declared is true if the allocation file names the queue, at Origin.
	Declared bool
	Origin   finding.Origin
	// listedAs is the name under which the file has it made at start, if it does. That
	// is its path, but under a top queue "Root", whose queues are made and not Declared.
	listedAs string

	Weight Value[float32]
	Policy Value[Policy]
	Min    Value[cluster.Resource]
	Max    Value[Amount]
	// MaxChild, if Set, is the Max of children that are not declared.
	MaxChild     Value[Amount]
	MaxContainer Value[cluster.Resource]
	MaxApps      Value[int64]
	// AMShare is at most 1, and counts only on a leaf.
	AMShare Value[float32]
	// Submit and Administer are the queue's own lists; an ancestor's grant too.
	Submit, Administer Value[hadoopconf.ACL]

	// The timeouts are in seconds.
	MinShareTimeout, FairShareTimeout Value[int64]
	FairShareThreshold                Value[float32]
	Preemptable                       Value[bool]
	// Reservable is Set if the queue belongs to the reservation system.
	Reservable Value[bool]
}

// LimitsAMs is false if AMShare is -1, which turns the limit off.
func (q *Queue) LimitsAMs() bool { return !(math.Abs(float64(q.AMShare.V+1)) < 0.0001) }

// Admits reports whether a list of the queue or of an ancestor lets the user
// submit. With no groups given, any list that names a group does.
func (q *Queue) Admits(user string, groups []string) bool {
	for ; q != nil; q = q.Parent {
		if q.Submit.V.Admits(user, groups) || q.Administer.V.Admits(user, groups) {
			return true
		}
	}
	return false
}

// Load reads a cluster's settings. Findings of severity error stop the
// ResourceManager from starting; the Config then holds what could be read.
func Load(c *cluster.Cluster) (*Config, []finding.Finding) {
	r := settings.New(c)
	l := &loader{
		Config: &Config{
			profile:  history.At(c.Hadoop().Version),
			declared: map[string]*declaration{}, byPath: map[string]*Queue{}, userApps: map[string]Value[int64]{},
		},
		reader: r,
	}
	l.readSite()
	l.readFile()
	l.buildTree()
	return l.Config, slices.Concat(r.Problems(), l.findings)
}

// Queue returns the queue with this full path that exists at start, or nil.
func (c *Config) Queue(path string) *Queue { return c.byPath[path] }

// Queues lists the queues that exist at start, parents before their children.
func (c *Config) Queues() []*Queue { return c.Root.appendTree(nil) }

func (q *Queue) appendTree(list []*Queue) []*Queue {
	list = append(list, q)
	for _, child := range q.Children {
		list = child.appendTree(list)
	}
	return list
}

// UserMaxApps is the number of applications that a user may run at once.
func (c *Config) UserMaxApps(user string) Value[int64] {
	if v, ok := c.userApps[user]; ok {
		return v
	}
	return c.anyUser
}

// LimitedUsers lists, sorted, the users who have a limit of their own.
func (c *Config) LimitedUsers() []string { return slices.Sorted(maps.Keys(c.userApps)) }

// AnyUserMaxApps is UserMaxApps for the other users.
func (c *Config) AnyUserMaxApps() Value[int64] { return c.anyUser }

// loader is a Config in the making.
type loader struct {
	*Config
	reader   *settings.Reader
	findings []finding.Finding
	// order is the declared paths as the file has them, parents first.
	order []string
	// unset is the origin of what the allocation file leaves out.
	unset finding.Origin
}

func (l *loader) refuse(at finding.Origin, format string, args ...any) {
	l.findings = append(l.findings, rules.InvalidAllocationFile.New(at, format+", so the ResourceManager does not start", args...))
}

func (l *loader) ignore(at finding.Origin, format string, args ...any) {
	l.findings = append(l.findings, rules.FairSettingIgnored.New(at, format, args...))
}

// unknown reports only the first gap: one template usually holds many.
func (l *loader) unknown(at finding.Origin, format string, args ...any) {
	if !l.Unknown {
		l.findings = append(l.findings, rules.NotModelled.New(at, format, args...))
	}
	l.Unknown = true
}
