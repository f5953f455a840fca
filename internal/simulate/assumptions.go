package simulate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/words"
	"github.com/yarndoc/yarndoc/sim"
)

// assumption is a sentence with a place for what it is made of.
type assumption string

const (
	unresolved     assumption = "Defaults stand in for what could not be resolved: %s."
	refusedByOozie assumption = "Oozie would fail %s before it reached YARN; it is played all the same."
	estimated      assumption = "An import estimated the values of %s."
	oneMinute      assumption = "No duration is given for %s, so each task takes a minute."
	oneTask        assumption = "The number of tasks is a guess for %s."
	noJob          assumption = "No job is submitted by %s; `submits: true` in a scenario changes that."
	decided        assumption = "Decisions take their widest branch: %s."
	unbounded      assumption = "The coordinator of %s sets no bound, so ten runs overlap; --runs changes that."
	coordinated    assumption = "Runs wait for their coordinator's concurrency: %s."
	nodeSize       assumption = "The nodes have %s."
)

var assumptionOrder = []assumption{
	nodeSize, unresolved, refusedByOozie, estimated, oneMinute, oneTask, noJob, decided, unbounded, coordinated,
}

type assumed struct {
	assumption
	of string
}

func (b *builder) assume(a assumption, of string) {
	if !b.seen[assumed{a, of}] {
		b.seen[assumed{a, of}], b.assumed[a] = true, append(b.assumed[a], of)
	}
}

// assumptions sums up all that was assumed in one finding.
func (b *builder) assumptions() []finding.Finding {
	for _, g := range b.Cluster.Nodes() {
		if g.Origin.Source == finding.Assumed {
			b.assume(nodeSize, g.Origin.Note)
		}
	}
	f := rules.Assumption.New(finding.Origin{}, "the input does not say everything")
	for _, a := range assumptionOrder {
		if of := b.assumed[a]; len(of) > 0 {
			f.Notes = append(f.Notes, fmt.Sprintf(string(a), words.Some(of, 6)))
		}
	}
	if len(f.Notes) == 0 {
		return nil
	}
	return []finding.Finding{f}
}

func (b *builder) whyEmpty() string {
	if gaps := b.assumed[unresolved]; len(gaps) > 0 {
		return "; could not resolve " + words.Some(gaps, 3)
	}
	return ""
}

// Findings are why the run did not complete, then the missed deadlines, then
// what was assumed.
func (o *Outcome) Findings() []finding.Finding {
	found := o.Result.Findings()
	for i := range found {
		at := o.placeOf(found[i], i == 0)
		if found[i].File == "" {
			found[i].File, found[i].Line, found[i].Column = at.File, at.Line, at.Column
		}
	}
	if o.Result.Verdict == sim.Unfinished {
		found = append(found, rules.Unfinished.New(finding.Origin{}, "%s, so the figures cover only the first %s", o.Result.Why, words.Seconds(o.Result.Makespan)))
	}
	return slices.Concat(o.withMapReduce(found), o.missedDeadlines(), o.findings)
}

// placeOf is the entry of the application that a finding of the simulator's is about.
func (o *Outcome) placeOf(f finding.Finding, first bool) finding.Origin {
	r := o.Result
	if first && len(r.Cycle) > 0 {
		return o.Job(&r.Apps[r.Cycle[0]]).Origin
	}
	for i := range r.Apps {
		if strings.HasPrefix(f.Message, r.Apps[i].Name+" ") {
			return o.Job(&r.Apps[i]).Origin
		}
	}
	return finding.Origin{}
}

// shownMisses bounds the entries that get a finding for their deadline.
const shownMisses = 10

func (o *Outcome) missedDeadlines() []finding.Finding {
	var found []finding.Finding
	seen := map[string]bool{}
	for _, m := range o.Summary.Missed {
		if seen[m.job.Group] {
			continue
		}
		if seen[m.job.Group] = true; len(found) == shownMisses {
			last := &found[shownMisses-1]
			last.Notes = append(last.Notes, fmt.Sprintf("In all, %d of %d deadlines are missed.", len(o.Summary.Missed), o.Summary.Deadlines))
			break
		}
		how := "by " + words.Seconds(m.Late)
		if m.Finish == nil {
			how = "and does not complete"
		}
		f := rules.MissedDeadline.New(m.job.Origin, "%s misses its deadline of %s %s", m.Name, words.Seconds(m.job.Deadline), how)
		var others []string
		for _, other := range o.Summary.Missed {
			if other.job.Group == m.job.Group && other.job != m.job {
				others = append(others, other.Name)
			}
		}
		if len(others) > 0 {
			f.Notes = []string{"The same holds for " + words.Some(others, 4) + "."}
		}
		found = append(found, f)
	}
	return found
}
