package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/internal/job"
	"github.com/yarndoc/yarndoc/internal/job/failure"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/suggest"
)

// The tags that are no engine, state or rule.
const (
	tagHealthy = "healthy"
	tagConfig  = "config"
	tagSlower  = "slower"
	tagPartial = "partial"
)

func isOutcome(rule string) bool { return rule == rules.JobFailed.ID || rule == rules.JobKilled.ID }

func (j *Job) tag() {
	state := strings.ToLower(j.State)
	if j.failed() {
		state = "failed:" + cmp.Or(j.Cause, failure.Unknown)
	} else if j.State == job.StateUnknown {
		state = "unfinished"
	}
	j.Tags = []string{j.Engine, state}
	add := func(tag string) {
		if !slices.Contains(j.Tags, tag) {
			j.Tags = append(j.Tags, tag)
		}
	}
	for _, f := range j.Faults {
		if !isOutcome(f.Rule) {
			add(f.Rule)
		}
		// A rule that lint also applies needs no run to find.
		if rule, ok := rules.Lookup(f.Rule); ok && rule.Lint && f.Rule != rules.ReduceKillLoop.ID {
			add(tagConfig)
		}
	}
	if len(j.SlowHosts) > 0 {
		add(rules.SlowHost.ID)
	}
	if len(j.Gaps) > 0 {
		add(tagPartial)
	} else if j.State == succeeded && len(j.Faults) == 0 {
		add(tagHealthy)
	}
}

// Filter selects the jobs that have every tag, one of the users and one of the
// queues, and that started from Since and before Until. What is empty selects all.
type Filter struct {
	Tags, Users, Queues []string
	Since, Until        time.Time
}

// Check refuses a filter that no job could pass.
func (f Filter) Check() error {
	known := []string{"spark", "mapreduce", "unknown", "succeeded", "failed", "killed", "unfinished", tagHealthy, tagConfig, tagSlower, tagPartial, "failed:" + failure.Unknown}
	for _, r := range rules.All() {
		known = append(known, r.ID)
	}
	for _, c := range failure.Classes() {
		known = append(known, "failed:"+c.Name)
	}
	for _, tag := range f.Tags {
		if !slices.Contains(known, strings.ToLower(tag)) {
			return fmt.Errorf("there is no tag %q%s", tag, suggest.Hint(tag, known))
		}
	}
	if !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return fmt.Errorf("--since (%s) must be before --until (%s)", f.Since.Format(time.RFC3339), f.Until.Format(time.RFC3339))
	}
	return nil
}

func (f Filter) selects(j *Job) bool {
	lacks := func(tag string) bool {
		tag = strings.ToLower(tag)
		return !slices.ContainsFunc(j.Tags, func(has string) bool { return has == tag || strings.HasPrefix(has, tag+":") })
	}
	holds := func(queue string) bool {
		return queue == "root" || strings.HasPrefix(queueName(j.Queue)+".", queueName(queue)+".")
	}
	return !slices.ContainsFunc(f.Tags, lacks) &&
		(len(f.Users) == 0 || slices.Contains(f.Users, j.User)) &&
		(len(f.Queues) == 0 || slices.ContainsFunc(f.Queues, holds)) &&
		!j.Start.Before(f.Since) && (f.Until.IsZero() || !j.Start.IsZero() && j.Start.Before(f.Until))
}

// queueName is the same for "etl", as a job asks, and "root.etl", as YARN answers.
func queueName(queue string) string { return strings.TrimPrefix(queue, "root.") }

var age = regexp.MustCompile(`^(\d{1,4})([mhdw])$`)

// ParseTime reads a date or a time, in UTC unless it has a zone, or an age such as "7d".
func ParseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if m := age.FindStringSubmatch(text); m != nil {
		n, _ := strconv.Atoi(m[1])
		unit := map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}[m[2]]
		return now.Add(-time.Duration(n) * unit).UTC(), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if at, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time: write 2024-03-01, 2024-03-01T06:30+08:00, or an age such as 12h or 7d", text)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
