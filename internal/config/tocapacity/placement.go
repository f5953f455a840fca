package tocapacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/config/capacityconf"
	"github.com/yarndoc/yarndoc/internal/config/fairconf"
	"github.com/yarndoc/yarndoc/internal/report/rules"
)

// Submission is what the choice of an application's queue depends on.
type Submission struct {
	User   string   `json:"user"`
	Groups []string `json:"groups,omitempty"`
	// Queue is the one that the job names.
	Queue string `json:"asks"`
}

func (s Submission) withDefault() Submission {
	s.Queue = cmp.Or(s.Queue, defaultName)
	return s
}

func (s Submission) key() string {
	return strings.Join(append([]string{s.withDefault().Queue, s.User}, s.Groups...), "\x00")
}

// Placement is where a submission lands. A queue is empty if it gets none.
type Placement struct {
	Submission
	Fair string `json:"fair"`
	// MustAsk is the queue that the job has to name from now on, if that changes.
	MustAsk string `json:"mustAsk,omitempty"`
	// Capacity is where it lands after that, and Matches whether that is Fair's queue.
	Capacity string `json:"capacity"`
	Matches  bool   `json:"matches"`
}

// Rename is a name by which jobs can no longer reach a queue, and the one to use.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	// User is set if this holds for one user's jobs alone.
	User string `json:"user,omitempty"`
}

// Asks is the queue that a submission has to name under the Capacity Scheduler.
func (c *Conversion) Asks(s Submission) string { return cmp.Or(c.mustAsk[s.key()], s.Queue) }

// fairPlacement is what Fair does with a submission. Either pointer may be nil.
type fairPlacement struct {
	Submission
	leaf *fairconf.Queue
	rule *fairconf.Rule
}

func placeOne(placer *fairconf.Placer, s Submission) fairPlacement {
	leaf, _ := placer.Place(s.Queue, s.User, s.Groups)
	return fairPlacement{s, leaf, placer.Decider(s.Queue, s.User, s.Groups)}
}

func (p fairPlacement) path() string {
	if p.leaf == nil {
		return ""
	}
	return p.leaf.Path
}

func (p fairPlacement) origin() finding.Origin {
	if p.rule == nil {
		return finding.Origin{}
	}
	return p.rule.Origin
}

// placeUnderFair places each distinct submission, but for those whose queue
// hangs on groups that are not given.
func (c *Conversion) placeUnderFair(known []Submission) []fairPlacement {
	placer, seen := c.fair.NewPlacer(), map[string]bool{}
	var placed []fairPlacement
	for _, s := range known {
		if seen[s.key()] {
			continue
		}
		seen[s.key()] = true
		p := placeOne(&placer, s.withDefault())
		if len(s.Groups) == 0 && c.consultsGroups(p.rule) {
			continue
		}
		if p.leaf != nil {
			placer.Keep(p.leaf)
		}
		placed = append(placed, p)
	}
	return placed
}

// consultsGroups reports whether a rule, or one before it, goes by groups.
func (c *Conversion) consultsGroups(last *fairconf.Rule) bool {
	for i := range c.fair.Rules {
		if r := &c.fair.Rules[i]; r.ByGroup() || r == last {
			return r.ByGroup()
		}
	}
	return false
}

// landing is the path at which Capacity places a submission, or "".
func landing(queues *capacityconf.Directory, s Submission) string {
	q, _ := queues.Place(capacityconf.Submission{User: s.User, Groups: s.Groups, Queue: s.Queue})
	if q == nil {
		return ""
	}
	return q.Path
}

// afterUse is the queues once those that the submissions need have been made.
func (c *Conversion) afterUse(config *capacityconf.Config, placed []fairPlacement) *capacityconf.Directory {
	queues, made := directoryOf(config), map[string]bool{}
	for _, p := range placed {
		for _, name := range c.namesFor(p) {
			q, _ := queues.Place(capacityconf.Submission{User: p.User, Groups: p.Groups, Queue: name})
			if q == nil || q.Path != c.Path(p.path()) {
				continue
			}
			for _, above := range q.Lineage() {
				if above.Index < 0 && !made[above.Path] {
					made[above.Path] = true
					queues.Add(above)
				}
			}
		}
	}
	return &queues
}

// namesFor lists what a job could name to reach its Fair queue, its own name first.
func (c *Conversion) namesFor(p fairPlacement) []string {
	if p.leaf == nil {
		return []string{p.Queue}
	}
	outright := c.spelling(c.Path(p.leaf.Path))
	if p.rule.Name == fairconf.Specified {
		return []string{p.Queue, outright, defaultName}
	}
	return []string{p.Queue, defaultName, outright}
}

// follow finds the name that gets a submission to its Fair queue in each of these
// states of the ResourceManager.
func (c *Conversion) follow(p fairPlacement, states ...*capacityconf.Directory) Placement {
	result := Placement{Submission: p.Submission, Fair: p.path()}
	wanted := c.Path(p.path())
	for i, name := range c.namesFor(p) {
		s := Submission{p.User, p.Groups, name}
		astray := slices.IndexFunc(states, func(d *capacityconf.Directory) bool { return landing(d, s) != wanted })
		switch {
		case astray < 0 && i == 0:
			result.Capacity, result.Matches = wanted, true
			return result
		case astray < 0:
			result.MustAsk, result.Capacity, result.Matches = name, wanted, true
			return result
		case i == 0:
			result.Capacity = landing(states[astray], s)
		}
	}
	return result
}

// comparePlacement places the known submissions, and samples of all others, on
// the new configuration, and reports those that go elsewhere.
func (c *Conversion) comparePlacement(config *capacityconf.Config, placed []fairPlacement) {
	fresh := directoryOf(config)
	used := c.afterUse(config, placed)
	c.mustAsk = map[string]string{}
	renamed := rules.PlacedDifferently.New(finding.Origin{}, "jobs must name their queues otherwise, or Capacity on Hadoop %v rejects or misplaces them", c.to)
	seen := map[Rename]bool{}
	rename := func(p fairPlacement, to string) {
		r, text, at := Rename{From: p.Queue, To: to}, "becomes "+to, p.leaf.Origin
		if p.rule.Name != fairconf.Specified {
			r.User, text, at = p.User, text+" for "+p.User, p.origin()
		}
		if !seen[r] {
			seen[r], c.Renames = true, append(c.Renames, r)
			addFact(&renamed, r.From, text, at)
		}
	}
	astray := rules.PlacedDifferently.New(finding.Origin{}, "the scenario has jobs that the Capacity Scheduler cannot place as today")
	for _, p := range placed {
		result := c.follow(p, &fresh, used)
		c.Placements = append(c.Placements, result)
		if result.MustAsk != "" {
			c.mustAsk[p.key()] = result.MustAsk
			rename(p, result.MustAsk)
		} else if !result.Matches {
			addFact(&astray, p.User+", asking for "+p.Queue, moves(result.Fair, result.Capacity), p.origin())
		}
	}
	others := c.compareSamples(&fresh, rename)
	c.keep(renamed, astray)
	c.Findings = append(c.Findings, others...)
}

func moves(fair, capacity string) string {
	return fmt.Sprintf("%s today, %s under Capacity", cmp.Or(fair, "rejected"), cmp.Or(capacity, "rejected"))
}

// directoryOf is only asked where applications land.
func directoryOf(config *capacityconf.Config) capacityconf.Directory {
	d := config.Directory()
	d.NoHints = true
	return d
}
