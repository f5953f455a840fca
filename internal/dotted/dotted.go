// Package dotted takes apart names with dots, such as queues' paths, settings'
// keys and Java's classes.
package dotted

import "strings"

// Last returns what follows the last dot, or the whole of a name that has none.
func Last(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Parent returns what precedes the last dot, or "" for a name that has none.
func Parent(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }
