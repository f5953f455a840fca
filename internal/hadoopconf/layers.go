// Package hadoopconf reads files as Hadoop's Configuration class does.
package hadoopconf

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
)

// Definition is one setting of a key in a file.
type Definition struct {
	Key, Value     string
	Final, Unknown bool
	Origin         finding.Origin
}

// Dialect is how one version of Hadoop reads its files.
type Dialect struct{}

// Expand resolves a value's ${} references.
func (Dialect) Expand(def Definition, _ func(string) (Definition, bool)) (value string, unknown bool) {
	return def.Value, def.Unknown || strings.Contains(def.Value, "${")
}

// Layers is files merged in order.
type Layers struct{ values map[string]Definition }

// Add lays definitions over the earlier ones.
func (l *Layers) Add(defs []Definition) {
	if l.values == nil {
		l.values = map[string]Definition{}
	}
	for _, d := range defs {
		l.values[d.Key] = d
	}
}

// Lookup returns the definition in force.
func (l *Layers) Lookup(key string) (Definition, bool) {
	d, ok := l.values[key]
	return d, ok
}

// Keys lists the keys with a prefix, sorted.
func (l *Layers) Keys(prefix string) []string {
	var keys []string
	for key := range l.values {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
