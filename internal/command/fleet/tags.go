package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/internal/command/job"
	"github.com/yarndoc/yarndoc/internal/config/queuetree"
	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/report/rules"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// The tags that are no engine, state or rule.
const (
	tagHealthy = "healthy"
	tagConfig  = "config"
	tagSlower  = "slower"
	tagPartial = "partial"
	tagNoLog   = "no-log"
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
	add := func(tag string) { j.Tags = append(j.Tags, tag) }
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
	j.Tags = distinct(j.Tags)
}

// addTag adds one that a healthy job does not have.
func (r *run) addTag(tag string) {
	r.Tags = append(slices.DeleteFunc(slices.Clone(r.Tags), func(has string) bool { return has == tagHealthy }), tag)
}

// Filter selects the jobs that have every tag, one of the users and one of the
// queues, and that started from Since and before Until. What is empty selects all.
// Of an application that YARN counted, it selects the part between those times.
type Filter struct {
	Tags, Users, Queues []string
	Since, Until        time.Time
}

// Check refuses a filter that no job could pass.
func (f Filter) Check() error {
	known := []string{"spark", "mapreduce", "tez", "unknown", "succeeded", "failed", "killed", "unfinished", tagHealthy, tagConfig, tagSlower, tagPartial, tagNoLog, "flink", "failed:" + failure.Unknown}
	for _, r := range rules.All() {
		known = append(known, r.ID)
	}
	for _, c := range failure.Classes() {
		known = append(known, "failed:"+c.Name)
	}
	for _, tag := range f.Tags {
		if !slices.Contains(known, strings.ToLower(tag)) {
			return fmt.Errorf("there is no tag %q%s", tag, words.Hint(tag, known))
		}
	}
	if !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return fmt.Errorf("--since (%s) must be before --until (%s)", f.Since.Format(time.RFC3339), f.Until.Format(time.RFC3339))
	}
	return nil
}

func (f Filter) selects(j *run) bool {
	lacks := func(tag string) bool {
		tag = strings.ToLower(tag)
		return !slices.ContainsFunc(j.Tags, func(has string) bool { return has == tag || strings.HasPrefix(has, tag+":") })
	}
	holds := func(queue string) bool {
		return queue == "root" || strings.HasPrefix(queuetree.BelowRoot(j.Queue)+".", queuetree.BelowRoot(queue)+".")
	}
	ofUser := len(f.Users) == 0 || slices.Contains(f.Users, j.User)
	inQueue := len(f.Queues) == 0 || slices.ContainsFunc(f.Queues, holds)
	beforeEnd := f.Until.IsZero() || !j.Start.IsZero() && j.Start.Before(f.Until)
	inPeriod := !j.Start.Before(f.Since) && beforeEnd
	if j.charged {
		inPeriod = j.inWindow
	}
	return ofUser && inQueue && inPeriod && !slices.ContainsFunc(f.Tags, lacks)
}
