package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/job/failure"
	"github.com/yarndoc/yarndoc/internal/memkill"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/secret"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// sparkID is an application's id where YARN did not give it one.
var sparkID = regexp.MustCompile(`(?:^|/history/)(app-\d{14}-\d+|local-\d+|spark-[0-9a-f]{32})(?:$|/)`)

func onYARN(id string) bool { return strings.HasPrefix(id, "application_") }

// readID asks the history servers for a job and then, if neither has it, the ResourceManager.
func readID(ctx context.Context, id string, o Options) ([]*Job, error) {
	client, err := o.Client()
	if err != nil {
		return nil, err
	}
	if !client.HasHistory() && !client.HasSparkHistory() && (!client.HasResourceManager() || !onYARN(id)) {
		return nil, errors.New("no JobHistory server is known, nor a Spark History Server: give --history URL or --spark-history URL, " +
			"or --conf with a mapred-site.xml that names one")
	}
	var failed []error
	if client.HasSparkHistory() {
		jobs, err := readSparkHistory(ctx, client, id, o)
		if err == nil {
			return jobs, nil
		}
		failed = append(failed, err)
	}
	if client.HasHistory() && onYARN(id) {
		jobs, err := readServer(ctx, id, o)
		for _, j := range jobs {
			j.Thresholds = o.Thresholds
		}
		if err == nil {
			return jobs, nil
		}
		failed = append(failed, err)
	}
	if client.HasHistory() && !client.HasSparkHistory() {
		jobs, err := readSparkHistory(ctx, client, id, o)
		if err == nil {
			return jobs, nil
		} else if !onYARN(id) {
			failed = append(failed, err)
		}
	}
	if client.HasResourceManager() && onYARN(id) {
		app, err := client.App(ctx, id)
		// Its word alone settles only a failure; all else would be a silent pass.
		if err == nil && (app.FinalStatus == "FAILED" || app.FinalStatus == "KILLED") {
			return []*Job{fromResourceManager(app, errors.Join(failed...))}, nil
		} else if err == nil {
			err = fmt.Errorf("the ResourceManager knows %s as %s %s, but has nothing on its tasks: give --spark-history URL, "+
				"--history URL, or its log's file", id, app.Type, app.State)
		}
		failed = append(failed, err)
	}
	return nil, cmp.Or(ctx.Err(), errors.Join(failed...))
}

func readSparkHistory(ctx context.Context, client *yarnclient.Client, id string, o Options) ([]*Job, error) {
	const name = "Spark History Server"
	zip := file{name: name, named: true, open: func() (io.ReadCloser, error) { return client.EventLogs(ctx, id) }}
	jobs, err := Source{Name: name, files: []file{zip}}.Read(ctx, o)
	if err == nil && len(jobs) == 0 {
		err = fmt.Errorf("the %s's reply for %s holds no event log; is this the right server?", name, id)
	}
	if err == nil && !o.AskResourceManager {
		addRecords(ctx, client, jobs, o)
	}
	return jobs, err
}

// addRecords tells Spark applications what only the ResourceManager knows: how
// long they were queued, and how they ended.
func addRecords(ctx context.Context, client *yarnclient.Client, jobs []*Job, o Options) {
	for _, j := range jobs {
		if j.Events == nil || !onYARN(j.ID) || !client.HasResourceManager() {
			continue
		}
		app, err := client.App(ctx, j.ID)
		if err != nil {
			j.Gaps = append(j.Gaps, "its time in the queue and its final status are not known: "+err.Error())
			continue
		}
		if j.retriedIn(jobs) {
			app.FinalStatus, app.Diagnostics = "", ""
		}
		j.Sources = append(j.Sources, "ResourceManager")
		j.diagnose(o, &app)
	}
}

func fromResourceManager(app yarnclient.App, why error) *Job {
	said := secret.Mask(app.Diagnostics)
	j := &Job{Kills: memkill.Parse(app.Diagnostics), lastWord: cmp.Or(said, "nothing"), Summary: Summary{
		ID: app.ID, Engine: strings.ToLower(cmp.Or(app.Type, "yarn")), Name: app.Name, User: app.User, Queue: app.Queue, State: app.FinalStatus,
		Cause: failure.Classify(said).Name, Sources: []string{"ResourceManager"},
	}}
	if start := cmp.Or(max(app.Launched, 0), app.Started); start > 0 {
		j.Start, j.End = time.UnixMilli(start).UTC(), time.UnixMilli(max(app.Finished, start)).UTC()
		j.Resources.HeldMBSeconds, j.Resources.HeldCoreSeconds = new(float64(app.MemorySeconds)), new(float64(app.VCoreSeconds))
	}
	if app.Launched > 0 {
		j.Time.Queued = new(float64(app.Launched-app.Started) / 1000)
	}
	j.Gaps = []string{"only the ResourceManager's record was read, which has nothing on tasks"}
	if why != nil {
		j.Gaps[0] += ": " + strings.ReplaceAll(why.Error(), "\n", "; ")
	}
	return j
}

// checkLastWord is for a job of which only the ResourceManager's record was read.
func checkLastWord(j *Job) []finding.Finding {
	if j.lastWord == "" {
		return nil
	}
	class := failure.Classify(j.lastWord)
	f := rules.JobFailed.New(finding.Origin{}, "the application failed: %s", class.What)
	if f.Fixes = []finding.Fix{{Summary: class.Advice}}; j.State == "KILLED" {
		f = rules.JobKilled.New(finding.Origin{}, "the application was killed")
	}
	f.Facts = []finding.Fact{{Label: "YARN said", Value: fmt.Sprintf("%.500s", strings.Join(strings.Fields(j.lastWord), " "))}}
	return []finding.Finding{f}
}

var hdfsAddress = regexp.MustCompile(`(?i)^((s?web)?hdfs://|https?://.*/webhdfs/v1(/|$))`)

// InHDFS reports whether an argument is the address of something in HDFS.
func InHDFS(arg string) bool { return hdfsAddress.MatchString(arg) }

// maxRemoteFiles bounds what a server's folders may list.
const maxRemoteFiles, maxRemoteDepth = 2_000_000, 12

// hdfsFiles lists the files at an address. That of hdfs:// has the RPC port or
// a nameservice, so its WebHDFS server must be configured.
func hdfsFiles(ctx context.Context, address string, o Options) ([]file, error) {
	u, err := url.Parse(address)
	if err != nil || o.HDFS == nil {
		return nil, errors.New("an address in HDFS is written as webhdfs://host:9870/path")
	}
	server, root := url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host}, u.Path
	shown := u.Scheme + "://" + u.Host
	switch u.Scheme {
	case "webhdfs":
		server.Scheme = "http"
	case "swebhdfs":
		server.Scheme = "https"
	case "hdfs":
		server = url.URL{}
	default:
		server.Path, root, _ = strings.Cut(u.Path, "/webhdfs/v1")
		shown += server.Path + "/webhdfs/v1"
	}
	client, err := o.HDFS(server.String())
	if err != nil {
		return nil, err
	}
	root = path.Clean("/" + root)
	var files []file
	var failed []error
	for queue, seen := []string{root}, 0; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		listed, err := client.ListFiles(ctx, queue[0])
		if seen += len(listed); seen > maxRemoteFiles {
			return nil, fmt.Errorf("%s%s holds more than the limit of %d files", shown, root, maxRemoteFiles)
		}
		failed = append(failed, err)
		for _, f := range listed {
			switch {
			case !f.Folder:
				files = append(files, file{
					name: shown + f.Path, size: f.Size, modified: f.Modified, named: f.Path == root,
					open: func() (io.ReadCloser, error) { return client.OpenFile(ctx, f.Path) },
				})
			case strings.Count(f.Path[len(root):], "/") > maxRemoteDepth:
				return nil, fmt.Errorf("%s%s is more than the limit of %d folders deep", shown, root, maxRemoteDepth)
			case !hidden(path.Base(f.Path)) && f.Path != queue[0]:
				queue = append(queue, f.Path)
			}
		}
	}
	return files, errors.Join(append(failed, ctx.Err())...)
}
