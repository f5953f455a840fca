package yarnclient

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

var allocatedContainers = regexp.MustCompile(`Total Allocated Containers: (\d{1,9})`)

// AllocatedContainers returns how many containers an attempt of an application
// has had in all, its AM's included. Only the ResourceManager's web page says,
// and under the Fair Scheduler, or after a restart, it may say 0.
func (c *Client) AllocatedContainers(ctx context.Context, id string, attempt int) (int, error) {
	root, err := c.activeRM(ctx)
	if err != nil {
		return 0, err
	}
	k := call{
		server: rmName, root: root, accept: "text/html",
		path: fmt.Sprintf("/cluster/appattempt/appattempt%s_%06d", strings.TrimPrefix(id, "application"), attempt),
	}
	r, err := c.send(ctx, k)
	if err != nil {
		return 0, err
	}
	m := allocatedContainers.FindSubmatch(r.body)
	if r.status != http.StatusOK || m == nil {
		return 0, k.fail(r.status, "the page gives no count of containers")
	}
	return strconv.Atoi(string(m[1]))
}
