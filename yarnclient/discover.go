package yarnclient

import (
	"net"
	"strings"

	"github.com/yarndoc/yarndoc/cluster"
)

// Discover returns the servers' addresses as a cluster's configuration gives
// them. One that is left at Hadoop's default of 0.0.0.0 names no host, and is left out.
func Discover(c *cluster.Cluster) Options {
	get := func(key string) string {
		if s, ok := c.Get(key); ok && !s.Unknown {
			return strings.TrimSpace(s.Value)
		}
		return ""
	}
	var o Options
	scheme, key, port := "http://", "yarn.resourcemanager.webapp.address", "8088"
	if strings.EqualFold(get("yarn.http.policy"), "HTTPS_ONLY") {
		scheme, key, port = "https://", "yarn.resourcemanager.webapp.https.address", "8090"
	}
	suffixes := []string{""}
	if strings.EqualFold(get("yarn.resourcemanager.ha.enabled"), "true") {
		suffixes = nil
		for id := range strings.SplitSeq(get("yarn.resourcemanager.ha.rm-ids"), ",") {
			suffixes = append(suffixes, "."+strings.TrimSpace(id))
		}
	}
	for _, id := range suffixes {
		if a := address(scheme, port, get(key+id), get("yarn.resourcemanager.hostname"+id), get("yarn.resourcemanager.address"+id)); a != "" {
			o.ResourceManagers = append(o.ResourceManagers, a)
		}
	}
	o.WebProxy = address(scheme, "9099", get("yarn.web-proxy.address"))

	scheme, key, port = "http://", "mapreduce.jobhistory.webapp.address", "19888"
	if strings.EqualFold(get("mapreduce.jobhistory.http.policy"), "HTTPS_ONLY") {
		scheme, key, port = "https://", "mapreduce.jobhistory.webapp.https.address", "19890"
	}
	o.History = address(scheme, port, get(key), get("mapreduce.jobhistory.address"))

	if s, ok := c.OozieSite("oozie.base.url"); ok && !s.Unknown && s.Origin.File != "" {
		o.Oozie = strings.TrimSpace(s.Value)
	}
	return o
}

// address takes the port from web if it has one, and the host from the first
// value that names a host.
func address(scheme, port, web string, others ...string) string {
	if _, given, err := net.SplitHostPort(web); err == nil {
		port = given
	}
	for _, value := range append([]string{web}, others...) {
		if host, _, err := net.SplitHostPort(value); err == nil {
			value = host
		}
		if value != "" && value != "0.0.0.0" {
			return scheme + net.JoinHostPort(value, port)
		}
	}
	return ""
}
