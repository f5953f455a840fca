// Package labrun holds yarndoc to what real Spark did. Its tests replay the
// recordings in fixtures/spark, which fixtures/lab/spark makes.
package labrun

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/yarndoc/yarndoc/internal/job"
	"github.com/yarndoc/yarndoc/internal/testenv"
)

// Path is that of a recording, or of one just made in $YARNDOC_SPARK_RUNS.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	if dir := os.Getenv("YARNDOC_SPARK_RUNS"); dir != "" {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return filepath.Join(testenv.Root(tb), "fixtures", "spark", name)
}

// Read reads the one Spark application at a path.
func Read(tb testing.TB, path string) *job.Job {
	tb.Helper()
	jobs, err := job.Read(context.Background(), []string{path}, job.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	j, err := job.OneSpark(jobs, path)
	if err != nil {
		tb.Fatal(err)
	}
	return j
}
