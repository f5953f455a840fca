package main

import (
	"bytes"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
)

func TestVersionNamesTheCommit(t *testing.T) {
	const revision = "0123456789abcdef0123456789abcdef01234567"
	checkout := []debug.BuildSetting{{Key: "vcs.revision", Value: revision}, {Key: "vcs.modified", Value: "true"}}
	for _, c := range []struct {
		module   string
		settings []debug.BuildSetting
		want     string
	}{
		{"v0.0.0-20260301120000-0123456789ab", nil, "development build (commit 0123456789ab, go"},
		{"v1.2.1-0.20260301120000-0123456789ab", nil, "development build (commit 0123456789ab, go"},
		{"v0.0.0-20260301120000-0123456789ab+dirty", checkout, "development build (commit 0123456789ab with local changes, go"},
		{"v1.2.0", checkout[:1], "v1.2.0 (commit 0123456789ab, go"},
		{"v1.2.0", nil, "v1.2.0 (go"},
		{"(devel)", nil, "development build (go"},
	} {
		got := describeBuild(&debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings})
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s gives %q, want %q…", c.module, got, c.want)
		}
	}
}

func TestCompletions(t *testing.T) {
	for line, want := range map[string][]string{
		"why":                       {"why-stuck"},
		"comp":                      {"compare", "completion"},
		"lint . --form":             {"--format"},
		"lint --format g":           {"github", "gitlab"},
		"lint --fail-on ":           {"error", "warning", "info"},
		"--format json explain lau": {"launcher-below-minimum-allocation", "launcher-deadlock"},
		"schema sc":                 {"scenario"},
		// With none, the shell offers files.
		"lint --conf ": nil,
		"lint a":       nil,
		"nonsense --":  nil,
	} {
		got := completions(newCommands(), strings.Split(line, " "))
		missing := slices.ContainsFunc(want, func(word string) bool { return !slices.Contains(got, word) })
		if missing || want == nil && len(got) > 0 || slices.Contains(got, "complete") {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}

func TestManPageHasEveryFlag(t *testing.T) {
	var out bytes.Buffer
	if code := run(t.Context(), []string{"man"}, &out, &out); code != exitFine {
		t.Fatalf("exit code %d: %s", code, &out)
	}
	for _, c := range newCommands() {
		if c.Hidden {
			continue
		}
		_, section, found := strings.Cut(out.String(), "\n.SS yarndoc "+c.Name)
		section, _, _ = strings.Cut(section, "\n.SS ")
		if !found {
			t.Errorf("no section for %s", c.Name)
		}
		for _, f := range c.VisibleFlags() {
			if name := dashed(f.Names()[0]); !strings.Contains(section, `\fB`+name) {
				t.Errorf("%s lacks %s", c.Name, name)
			}
		}
	}
}
