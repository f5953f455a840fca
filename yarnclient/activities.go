package yarnclient

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/yarnclient/internal/wire"
)

const activitiesFor = 3 * time.Second

// RecordActivities returns the reasons that the Capacity Scheduler gives for
// passing an application over. Unlike every other call it leaves a trace: the
// ResourceManager records its decisions in memory for three seconds.
func (c *Client) RecordActivities(ctx context.Context, id string) ([]string, error) {
	path, query := "/scheduler/app-activities/"+id, url.Values{"maxTime": {"3"}, "limit": {"100"}}
	_, err := c.rm(ctx, path, query, "", "")
	if errors.Is(err, ErrNotFound) {
		// Before Hadoop 3.3 the id is a parameter.
		path, query = "/scheduler/app-activities", url.Values{"maxTime": {"3"}, "appId": {id}}
		_, err = c.rm(ctx, path, query, "", "")
	}
	if err != nil {
		return nil, err
	}
	select {
	case <-time.After(activitiesFor):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	query.Set("actions", "get")
	v, err := c.rm(ctx, path, query, "", "")
	reasons := diagnostics(v)
	slices.Sort(reasons)
	return slices.Compact(reasons), err
}

func diagnostics(v wire.Value) []string {
	var reasons []string
	if reason, _, _ := strings.Cut(v.Get("diagnostic").Text(), "\n"); reason != "" {
		reasons = append(reasons, reason)
	}
	for _, key := range []string{"appActivities", "allocations", "allocationAttempt", "children"} {
		for _, child := range v.List(key) {
			reasons = append(reasons, diagnostics(child)...)
		}
	}
	return reasons
}
