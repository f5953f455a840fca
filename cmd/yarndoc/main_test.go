package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/yarndoc/yarndoc/internal/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"yarndoc": main}) }

// scriptCommands are the scripts' own commands. A test file may add to them from init.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){"exits": exits}

// TestScripts runs testdata/script/*.txtar. $ROOT is the repository, and
// GOLDIE_UPDATE=true rewrites the files that `cmp` compares with.
func TestScripts(t *testing.T) {
	root := testenv.Root(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), Cmds: scriptCommands,
		UpdateScripts: os.Getenv("GOLDIE_UPDATE") == "true",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			return nil
		},
	})
}

// exits is `exits CODE PROGRAM ARG…`: exec, with a check of the exact exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

func TestEveryHelpHasExamplesAndFits(t *testing.T) {
	pages := [][]string{{"--help"}}
	for _, c := range newCommands() {
		pages = append(pages, []string{c.Name, "--help"})
	}
	for _, args := range pages {
		var out bytes.Buffer
		if code := run(t.Context(), args, &out, &out); code != exitFine {
			t.Errorf("%v: exit code %d", args, code)
		}
		if _, after, _ := strings.Cut(out.String(), "Examples:\n"); !strings.Contains(after, "yarndoc ") {
			t.Errorf("%v has no example", args)
		}
		for line := range strings.SplitSeq(out.String(), "\n") {
			if utf8.RuneCountInString(line) > 80 {
				t.Errorf("%v: wider than 80 columns: %s", args, line)
			}
		}
	}
}

type brokenWriter struct{ err error }

func (w brokenWriter) Write([]byte) (int, error) { return 0, fmt.Errorf("write: %w", w.err) }

func TestClosedPipeIsQuietAndFullDiskIsNot(t *testing.T) {
	for err, want := range map[syscall.Errno]int{syscall.EPIPE: exitFine, syscall.ENOSPC: exitFailed} {
		var stderr bytes.Buffer
		code := run(t.Context(), []string{"explain"}, brokenWriter{err}, &stderr)
		if code != want || (stderr.Len() > 0) != (want == exitFailed) {
			t.Errorf("%v: exit code %d and %s, want %d", err, code, strconv.Quote(stderr.String()), want)
		}
	}
}

func FuzzParseLine(f *testing.F) {
	f.Add("lint . --conf a -Dx=y -- -z")
	f.Add("--format json help explain")
	f.Fuzz(func(t *testing.T, text string) {
		line, err := parseLine(newCommands(), strings.Split(text, " "))
		if err == nil && line.command != nil && line.argv()[1] != line.command.Name {
			t.Errorf("%q gives %q", text, line.argv())
		}
	})
}
