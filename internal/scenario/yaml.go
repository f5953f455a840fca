package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/yamlfile"
)

type reader struct{ *yamlfile.Reader }

type mapping struct{ yamlfile.Mapping }

func (r *reader) mapping(n *yaml.Node, what string, keys ...string) mapping {
	return mapping{r.Mapping(n, what, keys...)}
}

// Errorf makes an error about a place in a scenario.
func Errorf(at finding.Origin, format string, args ...any) error {
	return yamlfile.Errorf(at, format, args...)
}

// path reads a path that is relative to the scenario, and must exist.
func (r *reader) path(n *yaml.Node, what string) string {
	path := r.Scalar(n, what)
	if path == "" {
		r.Fail(n, "%s: the path is empty", what)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.File), path)
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		r.Fail(n, "%s: %s does not exist (a path is relative to the scenario file)", what, path)
	}
	return path
}

func (m mapping) seconds(key string, unset int) int {
	return yamlfile.Parsed(m.Mapping, key, unset, func(s string) (int, error) {
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(s, " ", "")))
		if err != nil || d < 0 || d%time.Second != 0 || d > maxSeconds*time.Second {
			return 0, fmt.Errorf("%q is not a time: write whole seconds, up to ten years, with a unit, such as 30s, 5m or 1h30m", s)
		}
		return int(d / time.Second), nil
	})
}
