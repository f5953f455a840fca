package hadoopconf

import "strings"

// HasPlaceholder reports whether a value holds a ${} reference or template text.
func HasPlaceholder(s string) bool { return strings.Contains(s, "${") || strings.Contains(s, "{{") }
