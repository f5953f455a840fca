package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/dotted"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// aliases gives each name of a kind a numbered stand-in.
type aliases struct {
	kind string
	of   map[string]string
}

func (a *aliases) get(name string) string {
	if name == "" {
		return ""
	}
	if a.of == nil {
		a.of = map[string]string{}
	}
	if a.of[name] == "" {
		a.of[name] = fmt.Sprint(a.kind, len(a.of)+1)
	}
	return a.of[name]
}

func (a *aliases) swap(names ...*string) {
	for _, name := range names {
		*name = a.get(*name)
	}
}

// address replaces the host of "host" or "host:port".
func (a *aliases) address(addresses ...*string) {
	for _, s := range addresses {
		if host, port, err := net.SplitHostPort(*s); err == nil {
			*s = a.get(host) + ":" + port
		} else {
			a.swap(s)
		}
	}
}

type anonymizer struct {
	*Evidence
	users, hosts, racks, apps aliases
	// private has the names of queues that may be those of unknown users.
	private aliases
	// short has the aliases of hosts by their first label, and domains what
	// follows it. Both are in lower case.
	short   map[string]string
	domains map[string]bool
}

// namesPeople matches the settings whose values list users and groups.
var namesPeople = regexp.MustCompile(`(?i)^acl|mapping|placement`)

// Anonymize replaces the names of users, hosts and applications, also where
// they stand in free text. Queues keep their names, unless one may be a user's.
func (e *Evidence) Anonymize() {
	n := anonymizer{
		Evidence: e, users: aliases{kind: "user"}, hosts: aliases{kind: "host"}, racks: aliases{kind: "/rack"},
		apps: aliases{kind: "app"}, private: aliases{kind: "private"},
	}
	e.Anonymous = true
	n.nodes()
	e.eachApp(n.app)
	n.oozie()
	e.eachText(n.learnNames)
	n.queueUsers()
	n.learnPrivateQueues()
	n.queues()
	e.Settings, e.Local = n.settings(e.Settings), n.settings(e.Local)
	if u, err := url.Parse(e.Info.URL); err == nil {
		n.hosts.get(u.Hostname())
		e.Info.URL = u.Scheme + "://resourcemanager"
	}
	n.learnDomains()
	e.eachText(func(s *string) { *s = n.text(*s) })
}

func (n *anonymizer) nodes() {
	for i := range n.Nodes {
		node := &n.Nodes[i]
		n.hosts.address(&node.ID, &node.Host, &node.HTTP)
		n.racks.swap(&node.Rack)
	}
}

func (n *anonymizer) app(a *App) {
	old := a.Name
	if m := oozieName.FindStringSubmatch(a.Name); m != nil {
		// The node's name stays: children's tags are made from it.
		a.Name = fmt.Sprintf("oozie:%s:T=%s:W=%s:A=%s:ID=%s", m[1], m[2], n.apps.get(m[3]), m[4], m[5])
	} else {
		n.apps.swap(&a.Name)
	}
	if strings.ContainsAny(old, " :") {
		a.Diagnostics = strings.ReplaceAll(a.Diagnostics, old, a.Name)
	}
	n.users.swap(&a.User)
	n.hosts.address(&a.AMHost)
	n.mapReduce(a.MapReduce)
	a.Tags = slices.DeleteFunc(a.Tags, func(tag string) bool { return !oozieTag.MatchString(tag) })
	places := func(list []string) {
		for i := range list {
			if strings.HasPrefix(list[i], "/") {
				n.racks.swap(&list[i])
			} else {
				n.hosts.address(&list[i])
			}
		}
	}
	for _, r := range a.Requests {
		places(r.Only)
	}
	for i := range a.Attempts {
		attempt := &a.Attempts[i]
		n.hosts.address(&attempt.Node, &attempt.NodeHTTP)
		places(attempt.Blacklist)
		places(attempt.AMBlacklist)
	}
}

func (n *anonymizer) oozie() {
	for _, id := range slices.Sorted(maps.Keys(n.Oozie.Workflows)) {
		n.apps.swap(&n.Oozie.Workflows[id].Name)
		n.users.swap(&n.Oozie.Workflows[id].User)
	}
	for _, id := range slices.Sorted(maps.Keys(n.Oozie.Coordinators)) {
		n.apps.swap(&n.Oozie.Coordinators[id].Name)
	}
}

// path replaces the parts of a queue's path that are, or may be, users' names.
func (n *anonymizer) path(path string) string {
	parts := strings.Split(path, ".")
	for i, part := range parts {
		if part != "root" && part != "default" {
			parts[i] = cmp.Or(n.owner(part), n.private.of[part], part)
		}
	}
	return strings.Join(parts, ".")
}

// owner is the alias of the user for whom a queue is named, or "". A dot in a
// user's name is spelt _dot_ there.
func (n *anonymizer) owner(queue string) string {
	return n.users.of[strings.ReplaceAll(queue, "_dot_", ".")]
}

// queueUsers takes in the users whom only the queues and their settings name.
func (n *anonymizer) queueUsers() {
	for _, q := range n.Scheduler.Queues {
		if q.Capacity != nil {
			for i := range q.Capacity.Users {
				n.users.swap(&q.Capacity.Users[i].Name)
			}
		}
	}
	for _, s := range slices.Concat(n.Settings, n.Local) {
		if m := userKey.FindStringSubmatch(s.Key); m != nil {
			n.users.get(m[2])
		}
	}
}

var homeOfUsers = regexp.MustCompile(`(?i)^(users?|home|people|personal)$`)

// learnPrivateQueues finds the queues that may be named for a user who has no
// application: those under a parent for users, and idle leaves that stand
// beside a user's or were made on demand.
func (n *anonymizer) learnPrivateQueues() {
	index, busy, hasOwners := n.QueueIndex(), map[*yarnclient.Queue]bool{}, map[string]bool{}
	n.eachApp(func(a *App) { busy[index.Find(a.Queue)] = true })
	for _, q := range n.Scheduler.Queues {
		// Under root, a team's queue often has the name of its service user.
		if parent := dotted.Parent(q.Path); parent != "root" && n.owner(dotted.Last(q.Path)) != "" {
			hasOwners[parent] = true
		}
	}
	configured := n.configuredQueues()
	for i := range n.Scheduler.Queues {
		q := &n.Scheduler.Queues[i]
		parent := dotted.Parent(q.Path)
		// Without the files: Capacity seldom makes a queue under root, and Fair gives none a minimum.
		declared := configured[q.Path] || q.Capacity != nil && parent == "root" && !configured["root"] || q.Fair != nil && q.Fair.Min.MemoryMB > 0
		if homeOfUsers.MatchString(dotted.Last(parent)) || q.Leaf && !busy[q] && (hasOwners[parent] || !declared) {
			n.private.get(dotted.Last(q.Path))
		}
	}
}

// configuredQueues has the paths for which there is a setting.
func (n *anonymizer) configuredQueues() map[string]bool {
	paths := map[string]bool{}
	for _, s := range slices.Concat(n.Settings, n.Local) {
		if _, rest, ok := strings.Cut(s.Key, ".root."); ok {
			paths[dotted.Parent("root."+rest)] = true
		}
	}
	return paths
}

func (n *anonymizer) queues() {
	for i := range n.Scheduler.Queues {
		n.Scheduler.Queues[i].Path = n.path(n.Scheduler.Queues[i].Path)
	}
	n.eachApp(func(a *App) { a.Queue = n.path(a.Queue) })
}

var userKey = regexp.MustCompile(`^(fair\.user\.|yarn\.scheduler\.capacity\.user\.|.*\.user-settings\.)(.+)(\.[^.]+)$`)

func (n *anonymizer) settings(settings []Setting) []Setting {
	settings = slices.DeleteFunc(settings, func(s Setting) bool {
		return namesPeople.MatchString(dotted.Last(s.Key)) || strings.HasSuffix(s.Key, ".queues")
	})
	for i := range settings {
		s := &settings[i]
		user := ""
		if m := userKey.FindStringSubmatch(s.Key); m != nil {
			s.Key, user = m[1], n.users.get(m[2])+m[3]
		}
		if prefix, queue, ok := strings.Cut(s.Key, ".root."); ok {
			s.Key = prefix + ".root." + n.path(queue)
		}
		s.Key += user
		if s.Origin.File != "" {
			s.Origin.File = filepath.Base(s.Origin.File)
		}
	}
	return settings
}

// gluedNode is where the AM writes a host with no space before it.
const gluedNode = "ran on unusable node"

var unusableHost = regexp.MustCompile(gluedNode + `[\w.-]+`)

func (n *anonymizer) mapReduce(m *MapReduce) {
	if m == nil {
		return
	}
	m.eachAttempt(func(a *yarnclient.TaskAttempt) {
		n.hosts.address(&a.NodeHTTP)
		a.Diagnostics = unusableHost.ReplaceAllStringFunc(a.Diagnostics, func(match string) string {
			return gluedNode + n.hosts.get(match[len(gluedNode):])
		})
	})
}
