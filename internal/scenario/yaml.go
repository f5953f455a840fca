package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/suggest"
)

// Aliases let a small file stand for a huge one. These bound the expansion.
const (
	maxKeys       = 5_000_000
	maxMergeDepth = 16
)

const maxVCores = 1 << 20

// reader walks YAML nodes. It keeps the first error and gives defaults after
// it, so that the code that describes the format needs no checks.
type reader struct {
	file string
	err  error
	keys int
}

func (r *reader) origin(n *yaml.Node) finding.Origin {
	return finding.Origin{Source: finding.FromFile, File: r.file, Line: n.Line, Column: n.Column}
}

func (r *reader) fail(n *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = Errorf(r.origin(n), format, args...)
	}
}

// Errorf makes an error about a place in a scenario.
func Errorf(at finding.Origin, format string, args ...any) error {
	if at.File == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s:%d: %w", at, at.Column, fmt.Errorf(format, args...))
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

type pair struct{ key, value *yaml.Node }

// pairs lists a mapping in file order, then what `<<` merges into it.
func (r *reader) pairs(n *yaml.Node, what string) []pair { return r.merged(n, what, 0) }

func (r *reader) merged(n *yaml.Node, what string, depth int) []pair {
	if n == nil || isNull(n) || r.err != nil {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		r.fail(n, "%s must be a mapping of `key: value` pairs", what)
		return nil
	}
	if r.keys += 1 + len(n.Content)/2; r.keys > maxKeys || depth > maxMergeDepth {
		r.fail(n, "aliases expand to more than %d keys, or merge more than %d deep", maxKeys, maxMergeDepth)
		return nil
	}
	var own, inherited []pair
	lines := map[string]int{}
	for kv := range slices.Chunk(n.Content, 2) {
		key, value := resolve(kv[0]), resolve(kv[1])
		if key.Tag == "!!merge" {
			for _, from := range items(value) {
				inherited = append(inherited, r.merged(from, "what << merges", depth+1)...)
			}
			continue
		}
		if line, twice := lines[r.scalar(key, "a key")]; twice {
			r.fail(key, "%q is given twice; it is also on line %d", key.Value, line)
		}
		own, lines[key.Value] = append(own, pair{key, value}), key.Line
	}
	for _, p := range inherited {
		if _, taken := lines[p.key.Value]; !taken {
			own, lines[p.key.Value] = append(own, p), p.key.Line
		}
	}
	return own
}

// items lists a sequence. Anything else stands for a list of itself.
func items(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	out := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		out[i] = resolve(item)
	}
	return out
}

func (r *reader) scalar(n *yaml.Node, what string) string {
	if n.Kind != yaml.ScalarNode {
		r.fail(n, "%s: must be a single value, not a list or mapping", what)
	}
	if isNull(n) {
		return ""
	}
	return n.Value
}

// path reads a path that is relative to the scenario, and must exist.
func (r *reader) path(n *yaml.Node, what string) string {
	path := r.scalar(n, what)
	if path == "" {
		r.fail(n, "%s: the path is empty", what)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.file), path)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		r.fail(n, "%s: %s does not exist (a path is relative to the scenario file)", what, path)
	}
	return path
}

// mapping is a YAML mapping whose keys are all known.
type mapping struct {
	*reader
	node   *yaml.Node
	what   string
	values map[string]*yaml.Node
}

func (r *reader) mapping(n *yaml.Node, what string, keys ...string) mapping {
	m := mapping{r, n, what, map[string]*yaml.Node{}}
	for _, p := range r.pairs(n, what) {
		if !slices.Contains(keys, p.key.Value) {
			r.fail(p.key, "%s has no key %q%s", what, p.key.Value, suggest.Hint(p.key.Value, keys))
		}
		if !isNull(p.value) {
			m.values[p.key.Value] = p.value
		}
	}
	return m
}

func (m mapping) has(key string) bool { return m.values[key] != nil }

func (m mapping) require(keys ...string) {
	for _, key := range keys {
		if !m.has(key) {
			m.fail(m.node, "%s needs %q", m.what, key)
		}
	}
}

func (m mapping) list(key string) []*yaml.Node {
	if !m.has(key) {
		return nil
	}
	return items(m.values[key])
}

func parsed[T any](m mapping, key string, unset T, parse func(string) (T, error)) T {
	n := m.values[key]
	if n == nil {
		return unset
	}
	v, err := parse(strings.TrimSpace(m.scalar(n, key)))
	if err != nil {
		m.fail(n, "%s: %v", key, err)
		return unset
	}
	return v
}

func (m mapping) text(key string) string {
	return parsed(m, key, "", func(s string) (string, error) { return s, nil })
}

func (m mapping) choice(key string, choices ...string) string {
	return parsed(m, key, "", func(s string) (string, error) {
		if lower := strings.ToLower(s); slices.Contains(choices, lower) {
			return lower, nil
		}
		return "", fmt.Errorf("%q is not known%s", s, suggest.Hint(s, choices))
	})
}

func (m mapping) number(key string, unset, least, most int) int {
	return parsed(m, key, unset, func(s string) (int, error) {
		n, err := strconv.Atoi(s)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", s, least, most)
		}
		return n, nil
	})
}

// size leaves zero what the file leaves out.
func (m mapping) size(memory, vcores string) cluster.Resource {
	return cluster.Resource{
		MemoryMB: parsed(m, memory, 0, cluster.ParseMB),
		VCores:   int64(m.number(vcores, 0, 1, maxVCores)),
	}
}

func (m mapping) seconds(key string, unset int) int {
	return parsed(m, key, unset, func(s string) (int, error) {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(s, " ", "")))
		if err != nil || d < 0 || d%time.Second != 0 || d > maxSeconds*time.Second {
			return 0, fmt.Errorf("%q is not a time: write whole seconds, up to ten years, with a unit, such as 30s, 5m or 1h30m", s)
		}
		return int(d / time.Second), nil
	})
}
