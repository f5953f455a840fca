package evidence

import (
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/dotted"
)

var (
	word = regexp.MustCompile(`[\pL\pN_][\pL\pN_.-]*[\pL\pN_]|[\pL\pN_]`)
	// otherHost finds hosts that no list names: in a URL, before a port, or as an IP address.
	otherHost = regexp.MustCompile(`://([\w.-]+)|(\b\d{1,3}(?:\.\d{1,3}){3}\b)|\b([a-z][\w-]*(?:\.[a-z][\w-]*){2,}):\d{2,5}\b`)
	// javaHost finds a host as Java prints one: unknown, or with its address.
	javaHost = regexp.MustCompile(`UnknownHostException: ([a-z\d][\w.-]*\w)|\b([A-Za-z][\w.-]*)/\d{1,3}(?:\.\d{1,3}){3}(?:[^@\d]|$)`)
	// inDomain matches a name by its last label, of the usual ones that end no
	// file's name. Java's packages end so too, but start as packageName does.
	inDomain = regexp.MustCompile(`(?i)\.(com|net|org|edu|gov|mil|biz|io|co|ai|cloud|local|localdomain|internal|intra|intranet|corp|lan|example|` +
		`at|au|be|br|ca|ch|cn|cz|de|dk|es|eu|fi|fr|hk|il|in|it|jp|kr|mx|nl|nz|ru|se|sg|tr|tw|ua|uk|us|vn|za)$`)
	packageName = regexp.MustCompile(`^(javax?|jdk|sun|scala|org|com|io|net)\.`)
	// otherUser finds users who own no application: by Hadoop's words, a home
	// folder, a principal or a mail address.
	otherUser = regexp.MustCompile(`(?:\bby user:? |\buser=|/user/|/home/|/usercache/)([\w.-]*\w)` +
		`|\bUser:? ([\w.-]+) (?:cannot|is not allowed|does not have)|([\w.-]+)(?:/[\w.-]+)?@[A-Za-z][\w-]*\.[A-Za-z]`)
)

// learnNames takes in the users and hosts that only free text names.
func (n *anonymizer) learnNames(text *string) {
	for _, m := range otherUser.FindAllStringSubmatch(*text, -1) {
		n.users.get(m[1] + m[2] + m[3])
	}
	for _, m := range javaHost.FindAllStringSubmatch(*text, -1) {
		n.hosts.get(m[1] + m[2])
	}
}

// learnDomains prepares for other spellings of the known hosts, and for their neighbours.
func (n *anonymizer) learnDomains() {
	n.short, n.domains = map[string]string{}, map[string]bool{}
	for _, host := range slices.Sorted(maps.Keys(n.hosts.of)) {
		labels := strings.Split(strings.ToLower(host), ".")
		if len(labels) < 2 || net.ParseIP(host) != nil {
			continue
		}
		n.short[labels[0]] = n.hosts.of[host]
		n.domains[strings.Join(labels[max(len(labels)-2, 1):], ".")] = true
	}
}

// neighbour returns the alias of a word that is a known host's short name, or
// a host or a Kerberos realm in a known or a usual domain. Otherwise it returns "".
func (n *anonymizer) neighbour(w string) string {
	w = strings.ToLower(w)
	// A short name without a digit, such as "master", is also a word.
	if alias := n.short[w]; alias != "" && strings.ContainsAny(w, "0123456789") {
		return alias
	}
	// A domain is the last label or the last two.
	last := dotted.Last(w)
	known := n.domains[last] || n.domains[dotted.Last(dotted.Parent(w))+"."+last]
	if last != w && (known || inDomain.MatchString(w)) && !packageName.MatchString(w) {
		return n.hosts.get(w)
	}
	return ""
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
		if host := m[1] + m[2] + m[3]; !known[host] {
			return strings.Replace(match, host, n.hosts.get(host), 1)
		}
		return match
	})
}
