package yarnclient

import (
	"context"
	"net/http"
	"net/url"

	"github.com/yarndoc/yarndoc/yarnclient/internal/wire"
)

// Property is one setting of a server or of a job. Its value may be a secret.
type Property struct {
	Key, Value string
	// Source is the file that set it, such as "yarn-default.xml".
	Source string
}

// Conf returns the ResourceManager's configuration as it was loaded at start.
// The scheduler's own file is at best as old as that: Scheduler has live values.
func (c *Client) Conf(ctx context.Context) ([]Property, error) {
	root, err := c.activeRM(ctx)
	if err != nil {
		return nil, err
	}
	// Old servers go by the query, and new ones by the Accept header.
	k := call{server: rmName, root: root, path: "/conf", query: url.Values{"format": {"json"}}}
	v, err := c.get(ctx, k, "")
	if err != nil {
		return nil, err
	}
	properties := decodeProperties(append(v.List("properties"), v.Get("configuration").List("property")...))
	if len(properties) == 0 {
		return nil, k.fail(http.StatusOK, "the reply holds no settings")
	}
	return properties, nil
}

func decodeProperties(items []wire.Value) []Property {
	var properties []Property
	for _, v := range items {
		properties = append(properties, Property{
			Key: v.First("key", "name").Text(), Value: v.Get("value").Text(), Source: v.First("resource", "source").Text(),
		})
	}
	return properties
}
