package history

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/internal/input/unpack"
)

func recorded(t testing.TB, name string) []byte {
	t.Helper()
	f, err := os.Open("../../../../fixtures/tez/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	data, err := unpack.ReadAll(f, 64<<20)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readAny reads a history, or else a log.
func readAny(data []byte) ([]*Session, error) {
	if Detect(data[:min(len(data), unpack.HeadSize)]) {
		var r Reader
		err := r.Read(bytes.NewReader(data))
		return r.Sessions(), err
	}
	var log Log
	_, _ = log.Write(data)
	return log.Sessions()
}

var wordCounts = []string{"wordcount.history.gz", "wordcount.dag_data", "wordcount.yarn-logs.gz"}

// The job counted the words of 20,000 lines of two words, with two reducers.
func TestEachFormGivesTheDAG(t *testing.T) {
	for _, name := range wordCounts {
		sessions, err := readAny(recorded(t, name))
		if err != nil || len(sessions) != 1 || len(sessions[0].DAGs) != 1 {
			t.Fatalf("%s: %v, %v", name, sessions, err)
		}
		s, d := sessions[0], sessions[0].DAGs[0]
		if s.User != "root" || s.Queue() != "root.default" || d.Name != "OrderedWordCount" || d.State != Succeeded || d.Hive || len(d.Vertices) != 3 {
			t.Fatalf("%s: %+v of %+v", name, d, s)
		}
		words, sums := d.Vertices[0], d.Vertices[1]
		if sums.Tasks != 2 || len(sums.Attempts) != 2 || len(sums.Inputs) != 1 || sums.Inputs[0] != (Edge{words, "SCATTER_GATHER", true}) {
			t.Errorf("%s: %+v", name, sums)
		}
		a := words.Attempts[0]
		if a.Count(InputRecords) != 20_000 || a.Count(OutputRecords) != 40_000 || a.Millis() <= 0 || a.Container.Node == "" {
			t.Errorf("%s: %+v", name, a)
		}
		if size := s.TaskMB(d, words); size != 1024 && name != "wordcount.dag_data" {
			t.Errorf("%s: containers of %d MB", name, size)
		}
	}
}

func TestCutHistoryKeepsItsStart(t *testing.T) {
	for _, name := range wordCounts[:2] {
		whole := recorded(t, name)
		sessions, err := readAny(whole[:len(whole)-3000])
		if damage, ok := errors.AsType[*Damage](err); !ok || !errors.Is(damage.Cause, errCut) {
			t.Errorf("%s: %v", name, err)
		}
		if d := sessions[0].DAGs[0]; d.State != "" || d.Vertices[0].State != Succeeded {
			t.Errorf("%s: %+v", name, d)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range wordCounts {
		f.Add(recorded(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		sessions, _ := readAny(data)
		checkAttempts(t, sessions)
	})
}

// FuzzTimeline gives the first part of a text for the settings, and the second for every list.
func FuzzTimeline(f *testing.F) {
	f.Add(`{"entity":"tez_application_1_0001","entitytype":"TEZ_APPLICATION","otherinfo":{"config":{"tez.queue.name":"a"}}}`,
		`{"entities":[{"entity":"dag_1_0001_1","entitytype":"TEZ_DAG_ID","events":[{"timestamp":5,"eventtype":"DAG_STARTED"}],"otherinfo":{"status":"FAILED"}},`+
			`{"entity":"attempt_1_0001_1_00_000000_0","entitytype":"TEZ_TASK_ATTEMPT_ID","otherinfo":{"startTime":5,"endTime":9}}]}`)
	f.Fuzz(func(t *testing.T, settings, list string) {
		var r Reader
		_ = r.ReadTimeline(func(_ string, query url.Values) (io.ReadCloser, error) {
			if query == nil {
				return io.NopCloser(strings.NewReader(settings)), nil
			}
			return io.NopCloser(strings.NewReader(list)), nil
		}, "application_1_0001", 0)
		checkAttempts(t, r.Sessions())
	})
}

func checkAttempts(t *testing.T, sessions []*Session) {
	t.Helper()
	for _, s := range sessions {
		for _, d := range s.DAGs {
			for _, v := range d.Vertices {
				for _, a := range v.Attempts {
					if a.Millis() < 0 || a.Count(MergeTime) > 0 && !a.Counted() {
						t.Errorf("%+v", a)
					}
				}
			}
		}
	}
}
