package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/internal/planning/tape"
	"github.com/yarndoc/yarndoc/internal/testenv"
)

var (
	shellBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	shellWord  = regexp.MustCompile(`'[^']*'|\S+`)
)

// TestPlanningGuide runs the guide's commands against a real ResourceManager's
// recorded replies. Each must succeed, and print the lines shown under it.
func TestPlanningGuide(t *testing.T) {
	root := testenv.Root(t)
	guide, err := os.ReadFile(filepath.Join(root, "docs", "planning.md"))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(readTape(t, filepath.Join(root, "internal", "planning", "testdata", "recorded", "capacity1.json.gz")))
	defer server.Close()
	t.Chdir(t.TempDir())
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Setenv("OOZIE_URL", "")
	ran := 0
	for _, block := range shellBlock.FindAllStringSubmatch(string(guide), -1) {
		for _, step := range strings.Split(block[1], "$ yarndoc ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			args := shellWord.FindAllString(strings.ReplaceAll(command, "http://rm1:8088", server.URL), -1)
			for i := range args {
				args[i] = strings.Trim(args[i], "'")
			}
			var out bytes.Buffer
			code := run(t.Context(), args, &out, &out)
			for line := range strings.Lines(shown) {
				if line != "…\n" && !strings.Contains(out.String(), line) {
					code = -1
				}
			}
			if ran++; code != exitFine {
				t.Errorf("$ yarndoc %s\n%s", command, &out)
			}
		}
	}
	if ran < 5 {
		t.Errorf("the guide has only %d commands", ran)
	}
}

func readTape(t *testing.T, path string) (replies tape.Tape) {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil || json.NewDecoder(r).Decode(&replies) != nil {
		t.Fatalf("%s cannot be read", path)
	}
	return replies
}
