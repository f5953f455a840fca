package yarndoc_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/yarndoc/yarndoc/"

// goList gives the lines that `go list` prints.
func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", args, err)
	}
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
}

// dependencies lists all that a package needs, directly or not, without its tests.
func dependencies(t *testing.T, pkg string) []string {
	t.Helper()
	paths := goList(t, "-deps", module+pkg)
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, module)
	}
	return paths
}

// TestImportsPointOneWay holds the layers of docs/architecture.md.
func TestImportsPointOneWay(t *testing.T) {
	commands := []string{"lint", "internal/stuck", "internal/simulate", "internal/planning", "internal/job", "internal/threads"}
	models := []string{"sim", "oozie", "yarnclient"}
	forTests := []string{"testing", "internal/lab", "internal/testenv", "internal/fakeyarn", "internal/difftest"}
	for pkg, banned := range map[string][]string{
		"finding":         slices.Concat(commands, models, []string{"cluster"}),
		"cluster":         slices.Concat(commands, models),
		"internal/report": slices.Concat(commands, models),
		"sim":             slices.Concat(commands, []string{"oozie", "yarnclient"}),
		"oozie":           slices.Concat(commands, []string{"sim", "yarnclient"}),
		"yarnclient":      slices.Concat(commands, []string{"sim", "oozie"}),
		// Lint reads files; a cluster's servers are read for it.
		"lint": {"yarnclient"},
		// Collecting and judging are apart.
		"internal/evidence": {"sim", "internal/stuck"},
		"cmd/yarndoc":       forTests,
	} {
		for _, dep := range dependencies(t, pkg) {
			if slices.Contains(banned, dep) {
				t.Errorf("%s depends on %s", pkg, dep)
			}
		}
	}
}
