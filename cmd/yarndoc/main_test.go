package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/yarndoc/yarndoc/internal/testkit/testenv"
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
			// Scripts run side by side, and their processes are short.
			env.Setenv("GOMAXPROCS", "1")
			env.Setenv("GOGC", "400")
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

func FuzzMoment(f *testing.F) {
	f.Add("2026-03-14 13:00")
	f.Add("36h")
	now := time.Unix(1_800_000_000, 0)
	f.Fuzz(func(t *testing.T, text string) {
		_, isLength := parseLength(strings.TrimSpace(text))
		if at, ok := parseMoment(text, now); ok && isLength && at.After(now) {
			t.Errorf("%q ago is %v", text, at)
		}
	})
}

// The exit codes that the manual promises.
const (
	exitFine   = 0
	exitWrong  = 1
	exitFailed = 2
)
