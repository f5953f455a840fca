package fairconf

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/hadoopconf"
)

// ACL is an access control list. The zero value admits nobody.
type ACL struct {
	Everyone      bool
	Users, Groups []string
}

// parseACL takes the text untrimmed: the first space parts users from groups.
func parseACL(text string) ACL {
	users, groups, _ := strings.Cut(text, " ")
	if hadoopconf.Trim(users) == "*" || hadoopconf.Trim(groups) == "*" {
		return ACL{Everyone: true}
	}
	return ACL{Users: hadoopconf.SplitTrimmed(users), Groups: hadoopconf.SplitTrimmed(groups)}
}

// admits takes a user whose groups are not known to be in any group.
func (a ACL) admits(user string, groups []string) bool {
	return a.Everyone || slices.Contains(a.Users, user) || len(groups) == 0 && len(a.Groups) > 0 ||
		slices.ContainsFunc(groups, func(g string) bool { return slices.Contains(a.Groups, g) })
}

// String gives the list in words.
func (a ACL) String() string {
	var parts []string
	if len(a.Users) > 0 {
		parts = append(parts, "users "+strings.Join(a.Users, ", "))
	}
	if len(a.Groups) > 0 {
		parts = append(parts, "groups "+strings.Join(a.Groups, ", "))
	}
	switch {
	case a.Everyone:
		return "everyone"
	case len(parts) == 0:
		return "nobody"
	}
	return strings.Join(parts, "; ")
}

// Admits reports whether a list of the queue or of an ancestor lets the user
// submit. With no groups given, any list that names a group does.
func (q *Queue) Admits(user string, groups []string) bool {
	for ; q != nil; q = q.Parent {
		if q.Submit.V.admits(user, groups) || q.Administer.V.admits(user, groups) {
			return true
		}
	}
	return false
}
