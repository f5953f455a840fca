package importer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/yarndoc/yarndoc/internal/testkit/testenv"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// All are made up, and say the same.
func TestTracesAsSpreadsheetsSaveThem(t *testing.T) {
	const want = "{name: load, at: 0s, app: {am-vcores: 1, containers: 1200, memory: 1536m, duration: 1m30s}, estimated: am, actual: {submit: 0s, finish: 10m}}"
	const header = "name,submit,finish,containers,memory,duration\n"
	for _, text := range []string{
		header + "load,2026-03-14 13:00:00,2026-03-14T14:10:00+01:00,1200,1536,90\n",
		header + "load,0,600,1200.0,1.5g,1m30s",
		header + "load,1773493200000,1773493800,\"1,200\",1536 MB,0:01:30\n,,,,,\nTotal,,,1200,,\n",
		header + "load,14-Mar-2026 13:00,\"March 14, 2026 1:10 PM\",1200,1536,90\n",
		header + "load,3/14/2026 1:00 PM,3/14/26 13:10,1200,1536,90\n",
		"\uFEFFsep=;\r\nJobs of March\r\n\r\nName; Submit Time; End; Containers; Memory (GB); Duration (min)\r\nload;14.03.2026 13:00;14.03.2026 13:10;1.200;1,5;1,5\r\n",
		"duration_ms\tname\tstartedTime\tfinishedTime\tlaunchTime\ttasks\tcontainerMemoryMB\n90000\tload\t1773493200000\t1773493800000\t0\t1 200\t1536\n",
	} {
		expect(t, written(t, imported(t, 64, text), t.TempDir()), want)
	}
	for text, want := range map[string]string{
		header + "a,01/02/2026 10:00,,1,1,1":      `line 2: "01/02/2026" may have its day or its month first`,
		header + "a,46095.54,46095.55,1,1,1":      "spreadsheet's number for a date",
		header + "a,1.77349E+12,,1,1,1":           "has lost its last digits",
		header + "a,5,9,1,1,1\nb,9,5,1,1,1":       "line 3: submit, start and finish must be in that order",
		header + "a,5,9,many,1,1":                 `line 2: containers: "many" is not a whole number`,
		header + "a,b,5,9,1,1,1":                  "line 2 has 7 cells",
		"submit;duration\n0;1.500":                "may have thousands or a fraction",
		"name,submit\na,1":                        "needs a finish or a duration",
		"submit,duration,submit_seconds\n1,2,3\n": "both give submit",
	} {
		if err := new(Import).addStream(t.Context(), "t.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	expect(t, written(t, imported(t, 64, header+"a,5,9,1,1,1\nb,9,,1,1,\n"), t.TempDir()), "gaps:", "does not say how long 1 job ran")
}

// The job is made up: for 100 s, an AM of 1 GB and five containers of 4 GB. Each is
// on the books for one second more, which makes 21 × 1024 × 101 MB-seconds.
func TestATracesTotalsFillInOnlyWhatItLacks(t *testing.T) {
	for trace, wantMB := range map[string]int64{
		"submit,finish,containers,memory,memory_seconds\n0,100,5,4g,2171904\n": 4096,
		"submit,finish,memory,memory_seconds\n0,100,4g,2171904\n":              4096,
		"submit,duration,memory_seconds,vcore_seconds\n0,100,2171904,606\n":    4096,
		"submit,duration,memory_seconds\n0,100,2171904\n":                      1024,
	} {
		s, err := imported(t, 64, trace).Scenario(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		app := s.Workload[0].App
		total := app.AM.MemoryMB*101 + app.Size.MemoryMB*int64(app.Count*(app.Duration.Seconds[0]+1))
		if app.Size.MemoryMB != wantMB || total < 2171904*96/100 || total > 2171904*104/100 {
			t.Errorf("%q gives %d MB-seconds in %+v", trace, total, app)
		}
	}
}

// The replies are made up: a job with an AM alone, a stream that is older, and one that ACLs hide.
func TestSavedLists(t *testing.T) {
	app := func(id int, kind, state string, from, to, containers int) string {
		return fmt.Sprintf(`{"id":"application_1_000%d","name":"n%[1]d","applicationType":%q,"state":%q,"startedTime":%d,"launchTime":%[4]d,"finishedTime":%d,`+
			`"elapsedTime":9000000,"memorySeconds":%d,"vcoreSeconds":100,"runningContainers":%d,"allocatedMB":%d}`, id, kind, state, from, to, 2048*100, containers, 1024*containers)
	}
	ended, earlier := app(2, "YARN", "FINISHED", began, began+100_000, -1), app(2, "YARN", "RUNNING", began, 0, 1)
	list := func(apps ...string) string { return "{\n \"apps\": {\"app\": [" + strings.Join(apps, ",") + "]}}" }
	const job = "app: {am: 2g, am-vcores: 1, duration: 1m40s}"
	text := written(t, imported(t, 64, list(ended, app(1, "Apache Flink", "RUNNING", began-8_000_000, 0, 3), app(3, "", "FINISHED", 0, 0, 0)), list(earlier)), t.TempDir())
	expect(t, text, "Imported 2 applications", job, "containers: 2, memory: 1g, vcores: 1, standing: true}", "ACLs hide 1 application")
	for _, reply := range []string{
		`{"app":` + ended + "}", "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n" + list(ended),
		fmt.Sprintf(`<?xml version="1.0"?><apps><app><id>application_1_0002</id><state>FINISHED</state><startedTime>%d</startedTime>`+
			`<finishedTime>%d</finishedTime><memorySeconds>204800</memorySeconds><vcoreSeconds>100</vcoreSeconds></app></apps>`, began, began+100_000),
	} {
		expect(t, written(t, imported(t, 64, reply), t.TempDir()), job)
	}
	if err := new(Import).addStream(t.Context(), "apps.json", strings.NewReader(list(ended)[:99])); err == nil {
		t.Error("a list that is cut short was read")
	}
}

// Both are made up: jobs that end 0, 3 and 4 days after the first.
func TestDaysAloneAreTheLastOfAFile(t *testing.T) {
	const day = 86_400_000
	trace, apps := "name,submit,finish\n", []string{}
	for _, n := range []int{0, 3, 4} {
		trace += fmt.Sprintf("d%d,%d,%d\n", n, began+n*day, began+n*day+100_000)
		apps = append(apps, fmt.Sprintf(`{"id":"application_1_000%d","name":"d%[1]d","state":"FINISHED","startedTime":%d,"finishedTime":%d,"memorySeconds":204800}`,
			n, began+n*day, began+n*day+100_000))
	}
	for _, text := range []string{trace, `{"apps":{"app":[` + strings.Join(apps, ",") + "]}}"} {
		im := imported(t, 64, text)
		im.Window.Days = 2
		expect(t, written(t, im, t.TempDir()), "Imported 2 applications", "name: d3, at: 0s")
	}
}

func TestRealListsAreRead(t *testing.T) {
	for _, file := range []string{"apps.json", "apps.xml"} {
		im := &Import{}
		if err := im.AddPath(t.Context(), testenv.Corpus(t, "rest", "knox", "yarn", file)); err != nil || len(im.saved) == 0 {
			t.Errorf("%s: %d applications, %v", file, len(im.saved), err)
		}
	}
}

// Made up in JobHistory's shape: only the job's own page says whether it was uberized.
func TestAnUberJobHasNoContainer(t *testing.T) {
	row := fmt.Sprintf(`"id": "job_1_0001", "name": "n", "submitTime": %d, "startTime": %[1]d, "finishTime": %d`, began, began+60_000)
	for uber, want := range map[bool]string{true: "app: {am: 4g, duration: 1m}", false: "maps: {count: 1,"} {
		replies := map[string]string{
			"jobs": `{"jobs": {"job": [{` + row + `}]}}`, "job_1_0001": fmt.Sprintf(`{"job": {%s, "uberized": %t}}`, row, uber),
			"tasks": fmt.Sprintf(`{"tasks": {"task": [{"id": "m0", "type": "MAP", "startTime": %d, "finishTime": %d}]}}`, began+1000, began+59_000),
			"conf": `{"conf": {"property": [{"name": "mapreduce.job.ubertask.enable", "value": "true"},
				{"name": "yarn.app.mapreduce.am.resource.mb", "value": "4096"}]}}`,
		}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, replies[path.Base(r.URL.Path)]) }))
		defer server.Close()
		client, err := yarnclient.New(yarnclient.Options{History: server.URL})
		if err != nil {
			t.Fatal(err)
		}
		im := &Import{Window: Window{From: time.UnixMilli(began)}}
		if err := im.AddJobHistory(t.Context(), client); err != nil {
			t.Fatal(err)
		}
		expect(t, written(t, im, t.TempDir()), want)
	}
}

func FuzzTablesAndLists(f *testing.F) {
	f.Add("name,submit,start,finish,am,containers,memory,duration,memory_seconds\na,14.03.2026 13:00,,1773493800,1g,2,512,1:00:00,7\n")
	f.Add(`{"apps":{"app":[{"id":"application_1_0001","state":"RUNNING","startedTime":5,"elapsedTime":9000,"runningContainers":2,"allocatedMB":2048}]}}`)
	f.Add(`{"apps":{"app":[{"id":"application_1_0001","state":"RUNNING","startedTime":5,"runningContainers":2,"allocatedMB":2e48}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		im := new(Import)
		if im.addStream(t.Context(), "t", strings.NewReader(text)) != nil {
			return
		}
		im.found.Nodes = nil // so that nothing is simulated
		if _, err := im.Scenario(t.Context()); err == nil {
			written(t, im, t.TempDir())
		}
	})
}

// The rows are made up: a stream of nine days, and jobs that end inside and after a day of them.
func TestATracesRowsAreCutToTheWindow(t *testing.T) {
	const trace = `name,type,submit,finish,containers,memory
stream,Apache Flink,2026-03-01 00:00,2026-03-10 00:00,4,2g
inside,,2026-03-05 01:00,2026-03-05 02:00,2,1g
after,,2026-03-05 23:00,2026-03-06 03:00,2,1g
later,,2026-03-06 01:00,2026-03-06 03:00,2,1g
`
	day := time.Date(2026, 3, 5, 0, 0, 0, 0, time.UTC)
	im := &Import{Window: Window{From: day, To: day.AddDate(0, 0, 1)}}
	if err := im.addStream(t.Context(), "t.csv", strings.NewReader(trace)); err != nil {
		t.Fatal(err)
	}
	s, err := im.Scenario(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, e := range s.Workload {
		got = append(got, fmt.Sprint(e.Name, e.At, e.App.Standing, e.App.Count, e.App.Duration.Seconds))
	}
	if want := "stream[0] true 4 [], inside[3600] false 2 [3600], after[82800] false 2 [3600]"; strings.Join(got, ", ") != want {
		t.Errorf("got %s, want %s", strings.Join(got, ", "), want)
	}
}
