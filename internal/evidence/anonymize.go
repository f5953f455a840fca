package evidence

import (
	"fmt"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/dotted"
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
	// short has the aliases of hosts by their first label, and domains what
	// follows it. Both are in lower case.
	short   map[string]string
	domains []string
}

var (
	word = regexp.MustCompile(`[\pL\pN_][\pL\pN_.-]*[\pL\pN_]|[\pL\pN_]`)
	// otherHost finds hosts that no list names: in a URL, before a port, or as an IP address.
	otherHost = regexp.MustCompile(`(://)([\w.-]+)|()(\b\d{1,3}(?:\.\d{1,3}){3}\b)|()\b([a-z][\w-]*(?:\.[a-z][\w-]*){2,}):(\d{2,5})\b`)
	// otherUser finds users who own no application: by Hadoop's words, a home folder or a principal.
	otherUser = regexp.MustCompile(`(?:\bby user:? |\buser=|/user/|/home/|/usercache/)([\w.-]*\w)` +
		`|\bUser:? ([\w.-]+) (?:cannot|is not allowed|does not have)|([\w.-]+)(?:/[\w.-]+)?@[A-Z][A-Z\d-]*\.[A-Z]`)
	// namesPeople matches the settings whose values list users and groups.
	namesPeople = regexp.MustCompile(`(?i)^acl|mapping|placement`)
)

// Anonymize replaces the names of users, hosts and applications, also where
// they stand in free text. Queues keep their names, unless one is a user's.
func (e *Evidence) Anonymize() {
	n := anonymizer{Evidence: e, users: aliases{kind: "user"}, hosts: aliases{kind: "host"}, racks: aliases{kind: "/rack"}, apps: aliases{kind: "app"}}
	e.Anonymous = true
	n.nodes()
	e.eachApp(n.app)
	n.oozie()
	e.eachText(n.learnUsers)
	n.queues()
	e.Settings, e.Local = n.settings(e.Settings), n.settings(e.Local)
	if u, err := url.Parse(e.Info.URL); err == nil {
		n.hosts.get(u.Hostname())
		e.Info.URL = u.Scheme + "://resourcemanager"
	}
	n.learnDomains()
	e.eachText(func(s *string) { *s = n.text(*s) })
}

func (n *anonymizer) learnUsers(text *string) {
	for _, m := range otherUser.FindAllStringSubmatch(*text, -1) {
		n.users.get(m[1] + m[2] + m[3])
	}
}

// learnDomains prepares for other spellings of the known hosts, and for their neighbours.
func (n *anonymizer) learnDomains() {
	n.short = map[string]string{}
	for _, host := range slices.Sorted(maps.Keys(n.hosts.of)) {
		labels := strings.Split(strings.ToLower(host), ".")
		if len(labels) < 2 || net.ParseIP(host) != nil {
			continue
		}
		n.short[labels[0]] = n.hosts.of[host]
		if domain := "." + strings.Join(labels[max(len(labels)-2, 1):], "."); !slices.Contains(n.domains, domain) {
			n.domains = append(n.domains, domain)
		}
	}
}

// neighbour returns the alias of a word that is a known host's short name, or
// a host or a Kerberos realm in a known host's domain. Otherwise it returns "".
func (n *anonymizer) neighbour(w string) string {
	w = strings.ToLower(w)
	// A short name without a digit, such as "master", is also a word.
	if alias := n.short[w]; alias != "" && strings.ContainsAny(w, "0123456789") {
		return alias
	}
	if strings.Contains(w, ".") && slices.ContainsFunc(n.domains, func(d string) bool { return strings.HasSuffix("."+w, d) }) {
		return n.hosts.get(w)
	}
	return ""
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

// path replaces the parts of a queue's path that are users' names.
func (n *anonymizer) path(path string) string {
	parts := strings.Split(path, ".")
	for i, part := range parts {
		// The Fair Scheduler spells a dot in a user's name as _dot_.
		if alias := n.users.of[strings.ReplaceAll(part, "_dot_", ".")]; alias != "" && part != "root" && part != "default" {
			parts[i] = alias
		}
	}
	return strings.Join(parts, ".")
}

func (n *anonymizer) queues() {
	for i := range n.Scheduler.Queues {
		q := &n.Scheduler.Queues[i]
		q.Path = n.path(q.Path)
		if q.Capacity != nil {
			for j := range q.Capacity.Users {
				n.users.swap(&q.Capacity.Users[j].Name)
			}
		}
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

func (n *anonymizer) text(s string) string {
	known := map[string]bool{}
	s = word.ReplaceAllStringFunc(s, func(w string) string {
		if strings.HasPrefix(w, "root.") {
			return n.path(w)
		}
		for _, a := range []*aliases{&n.hosts, &n.users, &n.apps} {
			if alias := a.of[w]; alias != "" {
				known[alias] = true
				return alias
			}
		}
		if alias := n.neighbour(w); alias != "" {
			known[alias] = true
			return alias
		}
		return w
	})
	return otherHost.ReplaceAllStringFunc(s, func(match string) string {
		m := otherHost.FindStringSubmatch(match)
		if host := m[2] + m[4] + m[6]; !known[host] {
			return strings.Replace(match, host, n.hosts.get(host), 1)
		}
		return match
	})
}
