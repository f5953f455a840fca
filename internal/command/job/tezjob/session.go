// Package tezjob finds what made the DAGs of a Tez session slow or wasteful.
// Each DAG's faults are graded by their share of that DAG, and the advice is in
// Hive's keys if Hive made it.
package tezjob

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/engine/tez/history"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// Session is a history, arranged for the checks.
type Session struct {
	*history.Session
	// life is from the AM's start to its last event, or else the one DAG that was asked for.
	life       measure.Span
	dags       []*dag
	containers []*container
	// mostContainers is how many of them it held at once.
	mostContainers int
	// alone is true if one DAG was asked for.
	alone bool
	// granted has the size that YARN gives for each that was asked for.
	granted map[int]float64
}

// container is one that was launched. Its size is 0 if that is not known.
type container struct {
	measure.Span
	sizeMB, peakMB float64
	// first is when its first attempt started.
	first int64
}

const mb = 1 << 20

var nowhere finding.Origin

// New arranges a session or, unless only is 0, the DAG of that number. It gives nil if there is no such DAG.
func New(h *history.Session, only int) *Session {
	s := &Session{Session: h, life: measure.Span{From: cmp.Or(h.Launched, h.Last), To: h.Last}, alone: only != 0, granted: map[int]float64{}}
	var nextSubmitted int64
	for _, d := range slices.Backward(h.DAGs) {
		if !s.alone || d.Number == only {
			s.dags = append(s.dags, s.newDAG(d, nextSubmitted))
			s.life.From = min(s.life.From, s.dags[len(s.dags)-1].span.From)
		}
		nextSubmitted = cmp.Or(d.Submitted, nextSubmitted)
	}
	slices.Reverse(s.dags)
	if s.alone && len(s.dags) == 0 {
		return nil
	} else if s.alone {
		s.life = s.dags[0].span
	}
	s.addContainers()
	s.mostContainers = s.countContainers()
	return s
}

// addContainers takes a container whose start or stop was not read to have lived for its attempts.
func (s *Session) addContainers() {
	byID := map[*history.Container]*container{}
	for _, d := range s.dags {
		for _, v := range d.vertices {
			for _, a := range v.ran {
				if a.Container == nil || v.LLAP {
					continue
				}
				c := byID[a.Container]
				if c == nil {
					c = &container{Span: v.span(a), first: a.Start}
					byID[a.Container] = c
				}
				c.From, c.To, c.first = min(c.From, a.Start), max(c.To, v.span(a).To), min(c.first, a.Start)
				c.sizeMB, c.peakMB = max(c.sizeMB, v.sizeMB), max(c.peakMB, peakMB(a))
			}
		}
	}
	var smallest float64
	for _, c := range byID {
		smallest = min(cmp.Or(smallest, c.sizeMB), c.sizeMB)
	}
	for _, known := range s.Containers {
		c := byID[known]
		if c == nil && (s.alone || known.Launched == 0) {
			continue
		} else if c == nil {
			c = &container{sizeMB: smallest} // it was given no task
		}
		if known.Launched > 0 {
			c.Span = measure.Span{From: known.Launched, To: cmp.Or(known.Stopped, s.Last)}
		}
		c.Span = c.Within(s.life)
		s.containers = append(s.containers, c)
	}
	for _, d := range s.dags {
		for _, v := range d.vertices {
			v.containers = byID
		}
	}
}

// grant is 0 for a size that is not known.
func (s *Session) grant(askedMB int) float64 {
	if _, known := s.granted[askedMB]; !known && askedMB > 0 {
		s.granted[askedMB] = float64(askedMB)
		if s.Conf != nil {
			s.granted[askedMB] = cmp.Or(measure.Granted(func(key string) string { return s.Conf[key] }, float64(askedMB)), float64(askedMB))
		}
	}
	return s.granted[askedMB]
}

func utc(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

// Life is from the AM's start to the last that is known of it.
func (s *Session) Life() (start, end time.Time) { return utc(s.life.From), utc(s.life.To) }

// Name is that of its one DAG, or else of its first.
func (s *Session) Name() string {
	if len(s.dags) == 0 {
		return ""
	}
	name := words.OneLine(s.dags[0].Name, 80)
	if len(s.dags) > 1 && name != "" {
		name += " and " + words.Count(len(s.dags)-1, "more DAG")
	}
	return name
}

// ID is the application's, or that of the one DAG that was asked for.
func (s *Session) ID() string {
	if s.alone {
		return s.dags[0].ID
	}
	return s.Session.ID
}

// WithoutHive is true if it has DAGs, and Hive made none of them.
func (s *Session) WithoutHive() bool {
	return len(s.dags) > 0 && !slices.ContainsFunc(s.dags, func(d *dag) bool { return d.Hive })
}

// State is that of its last DAG, since a history does not record the session's own. It is empty if that has no end.
func (s *Session) State() string {
	if len(s.dags) == 0 {
		return ""
	}
	return s.dags[len(s.dags)-1].State
}

// Lacks says what the history leaves out that could hide a fault.
func (s *Session) Lacks() (gaps []string) {
	var unended, short []string
	for i, d := range s.dags {
		if d.State == "" && i < len(s.dags)-1 {
			unended = append(unended, d.ID)
		} else if d.State == history.Succeeded && !d.whole() {
			short = append(short, d.ID)
		}
	}
	if s.Plain && s.Conf == nil {
		gaps = append(gaps, "the start of the history, which has the session's settings, is not in what was read")
	}
	if len(unended) > 0 {
		gaps = append(gaps, "the end of "+words.Some(unended, 3)+" is not in what was read")
	}
	if len(short) > 0 {
		gaps = append(gaps, "tasks of "+words.Some(short, 3)+" are not in what was read, so they were not checked; "+
			"a tez.history.logging.log.level other than ALL leaves them out")
	}
	if s.alone || len(s.dags) == 0 {
		return gaps
	}
	if missing := s.dags[len(s.dags)-1].Number - len(s.dags); missing > 0 {
		gaps = append(gaps, fmt.Sprintf("what was read lacks %d of the session's DAGs; --dag N asks about one alone", missing))
	}
	return gaps
}

// MayGoOn reports whether its DAGs have all ended, and yet the history shows a container that was not stopped.
func (s *Session) MayGoOn() bool {
	running := func(c *history.Container) bool { return c.Launched > 0 && c.Stopped == 0 }
	return !s.alone && s.State() != "" && s.AMs <= 1 && s.IsSession() && slices.ContainsFunc(s.Containers, running)
}

// maxAlike bounds the findings of one rule, as a session can run the same query a thousand times.
const maxAlike = 3

// Findings are graded and ranked. Each cost's share is of the whole session, though its words are of its DAG.
func (s *Session) Findings(t measure.Thresholds) []measure.Finding {
	found := t.Grade(slices.Concat(s.checkIdle(t), s.checkMemory(t)), s.life.Seconds())
	for _, d := range s.dags {
		for _, f := range d.findings(t) {
			f.Cost.Share *= d.span.Seconds() / max(s.life.Seconds(), 1e-3)
			if len(s.dags) > 1 {
				f.Message = fmt.Sprintf("DAG %d: %s", d.Number, f.Message)
			}
			found = append(found, f)
		}
	}
	return foldAlike(measure.Rank(found))
}

// foldAlike adds the cost of each finding that it drops to the last of its rule that it keeps.
func foldAlike(found []measure.Finding) (kept []measure.Finding) {
	seen, last := map[string]int{}, map[string]int{}
	for _, f := range found {
		seen[f.Rule]++
		if seen[f.Rule] <= maxAlike {
			last[f.Rule], kept = len(kept), append(kept, f)
		} else if into := &kept[last[f.Rule]]; into.Severity == f.Severity {
			into.Cost.Seconds, into.Cost.Share = into.Cost.Seconds+f.Cost.Seconds, into.Cost.Share+f.Cost.Share
			into.Cost.MBSeconds, into.Cost.CoreSeconds = into.Cost.MBSeconds+f.Cost.MBSeconds, into.Cost.CoreSeconds+f.Cost.CoreSeconds
		}
	}
	for rule, at := range last {
		if more := seen[rule] - maxAlike; more > 0 {
			kept[at].Notes = append(kept[at].Notes, fmt.Sprintf("The session has %d more like it. --dag N shows all of one DAG.", more))
		}
	}
	return kept
}

// SlowHosts are those on which most tasks were slow, with as much data as the rest.
func (s *Session) SlowHosts(t measure.Thresholds) (hosts []measure.SlowHost) {
	for _, d := range s.dags {
		for _, v := range d.vertices {
			if !v.checked {
				v.slowHosts = v.spread(t).Hosts
			}
			hosts = measure.AddHosts(hosts, v.slowHosts)
		}
	}
	return hosts
}
