package difftest

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/internal/testenv"
)

func readRecords(t *testing.T, path string) []Record {
	t.Helper()
	records, err := ReadRecords(path)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// TestKept replays the cases on which the model once disagreed with Hadoop.
func TestKept(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Root(t), KeptDir, "*.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no kept cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			c := Compare(t.Context(), readRecords(t, path)[0])
			if _, differs := c.Worst(c.Exact); differs {
				var text strings.Builder
				_ = c.Show(&text)
				t.Error(text.String())
			}
		})
	}
}
