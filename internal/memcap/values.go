package memcap

import "bytes"

// MoreValues reports whether JSON or YAML may hold more values than limit. A
// value can take two bytes to write and a hundred or more once it is parsed, so
// a limit on size alone does not bound the memory.
func MoreValues(text []byte, limit int) bool {
	if len(text) <= limit {
		return false
	}
	for _, before := range []string{",", "[", "{", "- "} {
		limit -= bytes.Count(text, []byte(before))
	}
	return limit < 0
}
