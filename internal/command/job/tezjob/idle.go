package tezjob

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/engine/measure"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

var (
	idleAM        = measure.Define(rules.IdleExecutors.ID, "tez-session-seconds", defaultTimeout, "how long a session may wait for its next DAG")
	idleContainer = measure.Define(rules.IdleExecutors.ID, "tez-container-seconds", 30, "how long it may keep a container meanwhile")
)

// idle is the stretches in which the AM had no DAG.
func (s *Session) idle() (gaps []measure.Span) {
	var busy []measure.Span
	for _, d := range s.dags {
		busy = append(busy, d.span)
	}
	from := s.life.From
	for _, span := range append(measure.Union(busy), measure.Span{From: s.life.To, To: s.life.To}) {
		if span.From > from {
			gaps = append(gaps, measure.Span{From: from, To: span.From})
		}
		from = span.To
	}
	return gaps
}

func (s *Session) checkIdle(t measure.Thresholds) []measure.Finding {
	// A DAG that was not read would pass for idle time.
	if len(s.Lacks()) > 0 {
		return nil
	}
	var longest, byAM, byContainers float64
	gaps, mostKept := s.idle(), 0
	for _, gap := range gaps {
		longest = max(longest, gap.Seconds())
		byAM += max(gap.Seconds()-t.Of(idleAM), 0) * s.grant(s.AMMB())
	}
	kept := make([]int, len(gaps))
	for _, c := range s.containers {
		for i := sort.Search(len(gaps), func(i int) bool { return gaps[i].To > c.From }); i < len(gaps) && gaps[i].From < c.To; i++ {
			if excess := c.Within(gaps[i]).Seconds() - t.Of(idleContainer); excess > 0 {
				kept[i]++
				mostKept, byContainers = max(mostKept, kept[i]), byContainers+excess*c.sizeMB
			}
		}
	}
	f := rules.IdleExecutors.New(nowhere, "the session had no DAG for %s of its %s", words.FineSeconds(measure.Covered(gaps)), words.FineSeconds(s.life.Seconds()))
	f.Facts = []finding.Fact{{Label: "longest wait", Value: words.FineSeconds(longest)}}
	var fixes []finding.Fix
	if byContainers > 0 {
		f.Message += ", and kept up to " + words.Count(mostKept, "container") + " meanwhile"
		f.Facts = append(f.Facts, s.settingFacts(heldKey, prewarmKey, releaseMinKey, releaseMaxKey)...)
		fixes = append(fixes, s.releaseSooner())
	}
	if byAM > 0 {
		f.Facts = append(f.Facts, s.settingFacts(timeoutKey)...)
		fixes = append(fixes, s.endSooner())
	}
	if byAM > byContainers {
		slices.Reverse(fixes)
	}
	return s.wasted(withAdvice(f, nil, fixes...), byAM+byContainers)
}

// releaseSooner goes back to Tez's defaults, where the session left them or its settings were not read.
func (s *Session) releaseSooner() finding.Fix {
	var set []string
	if s.isOn(prewarmKey) {
		set = append(set, prewarmKey+"=false")
	}
	if s.Conf == nil || s.Number(heldKey) > 0 {
		set = append(set, heldKey+"=0")
	}
	const leastMillis, mostMillis = 5000, 10_000
	if s.mayExceed(releaseMinKey, leastMillis) || s.mayExceed(releaseMaxKey, mostMillis) {
		set = append(set, fmt.Sprintf("%s=%d", releaseMinKey, leastMillis), fmt.Sprintf("%s=%d", releaseMaxKey, mostMillis))
	}
	if len(set) == 0 {
		return noFix
	}
	fix := giveBack.with(words.List(set))
	fix.Cost = "a DAG that finds no container waits for new ones to start"
	return fix
}

func (s *Session) endSooner() finding.Fix {
	if !s.mayExceed(timeoutKey, defaultTimeout) {
		return noFix
	}
	fix := endIdleAM.with(defaultTimeout)
	fix.Cost = "the next query waits for a new AM, which is what HiveServer2's pool of sessions is kept to avoid"
	if s.WithoutHive() {
		fix.Cost = "the program must open a new session for its next DAG"
	}
	return fix
}

// mayExceed is true of a timeout that is above its default, or was not read. A negative one never ends.
func (s *Session) mayExceed(key string, byDefault int) bool {
	n, err := strconv.Atoi(strings.TrimSpace(s.Conf[key]))
	return s.Conf == nil || err == nil && (n < 0 || n > byDefault)
}
