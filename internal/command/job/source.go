package job

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/internal/input/filetree"
	"github.com/yarndoc/yarndoc/internal/input/unpack"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// Source is what can be read alone: a file, or the files of one rolling log.
type Source struct {
	// Name is the file's path, or the rolling log's folder.
	Name string
	// Size and Modified change when it does.
	Size     int64
	Modified time.Time
	// InProgress is true if Spark has marked it as still being written.
	InProgress bool

	files   []file
	rolling bool
	// tez is true if its files are named as the history of one Tez application.
	tez bool
	// chance is true if nothing in its name says that it holds a job.
	chance bool
	// empty is true if its file has no bytes.
	empty bool
}

// file is a file on disk, in an archive or on a server.
type file struct {
	name     string
	local    bool
	size     int64
	modified time.Time
	open     func() (io.ReadCloser, error)
	// beside opens another file of its folder, if it is not on disk.
	beside func(base string) (io.ReadCloser, error)
	// named is true if the user gave it, and did not merely give its folder.
	named bool
}

func filesAt(ctx context.Context, where string, o Options) ([]file, error) {
	if InHDFS(where) {
		return hdfsFiles(ctx, where, o)
	}
	return localFiles(ctx, where)
}

func localFiles(ctx context.Context, root string) ([]file, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	local := func(name string, info fs.FileInfo) file {
		return file{
			name: name, local: true, size: info.Size(), modified: info.ModTime(), named: name == root,
			open: func() (io.ReadCloser, error) { return os.Open(name) },
		}
	}
	if !info.IsDir() {
		return []file{local(root, info)}, nil
	}
	var files []file
	var failed []error
	// Links to folders are followed last, so that a file goes by its plainest name.
	folders, seen := []string{root}, map[string]bool{}
	for i := 0; i < len(folders); i++ {
		// The separator makes a link to a folder count as the folder.
		top := folders[i] + string(filepath.Separator)
		failed = append(failed, filepath.WalkDir(top, func(name string, d fs.DirEntry, err error) error {
			if err != nil {
				failed = append(failed, err)
				return ctx.Err()
			}
			info, err := os.Stat(name)
			switch {
			case d.IsDir():
				place := filetree.Real(name)
				if seen[place] || name != top && hidden(d.Name()) {
					return filepath.SkipDir
				}
				seen[place] = true
			case err != nil:
				// A link that leads nowhere, or a folder that may be listed but not entered.
				if jobName.MatchString(d.Name()) && !anyLog.MatchString(d.Name()) && exists(name) {
					failed = append(failed, err)
				}
			case info.IsDir() && !hidden(d.Name()):
				folders = append(folders, name)
			case info.Mode().IsRegular():
				files = append(files, local(name, info))
			}
			return ctx.Err()
		}))
	}
	return files, errors.Join(failed...)
}

// exists is false for a file that was renamed since its folder was listed, as a log is at its job's end.
func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

func hidden(name string) bool { return strings.HasPrefix(name, ".") }

var (
	// jobName is a file in a folder that should hold a job.
	jobName = lazyregexp.New(`\.(jhist|log)` + unpack.Suffix + `$|^syslog|^eventLogs-.*\.zip$|` +
		`^(application_\d+_\d+|app-\d+-\d+|local-\d+|spark-[0-9a-f]{32})(_\w+)?` + unpack.Suffix + `(\.inprogress)?$`)
	// A rolling log's files are numbered from 1. Databricks dates all but its last.
	rolledName     = lazyregexp.New(`^events_(\d+)_([^.]+)`)
	databricksName = lazyregexp.New(`^eventlog(-\d{4}-\d\d-\d\d--\d\d-\d\d)?(\.gz)?$`)
)

func (f file) base() string { return path.Base(filepath.ToSlash(f.name)) }

// number is its place in a rolling log, or 0 if it has none.
func (f file) number() int {
	m := rolledName.FindStringSubmatch(f.base())
	if m == nil {
		return 0
	}
	n, _ := strconv.Atoi(m[1])
	return n
}

// sources gathers the files of each rolling log, and drops those that hold no job.
func sources(files []file) []Source {
	var found []Source
	logs, seen := map[string]int{}, map[string]bool{}
	for _, f := range files {
		base := f.base()
		dir, log := strings.TrimSuffix(f.name, base), f.name
		if m := rolledName.FindStringSubmatch(base); m != nil {
			log = dir + "events of " + m[2]
		} else if databricksName.MatchString(base) {
			log = dir + "eventlog"
		}
		app, tez := f.tezApp()
		if tez {
			log = app
		}
		// HDFS gives a file that is being written the length of its finished blocks.
		empty := f.size == 0 && (f.local || !strings.HasSuffix(base, ".inprogress") && f.number() == 0)
		unwanted := !f.named && (hidden(base) || empty)
		statusMarker := strings.HasPrefix(base, "appstatus_") && len(files) > 1
		if unwanted || statusMarker || f.isManifest() {
			continue
		}
		at, ok := logs[log]
		if !ok {
			at, logs[log] = len(found), len(found)
			found = append(found, Source{Name: f.name, tez: tez, chance: !tez && !f.named && f.number() == 0 && !jobName.MatchString(base)})
		}
		s := &found[at]
		if seen[f.name] {
			continue
		}
		seen[f.name] = true
		s.files, s.Size = append(s.files, f), s.Size+f.size
		if f.modified.After(s.Modified) {
			s.Modified = f.modified
		}
		s.rolling = len(s.files) > 1 && !tez || f.number() > 0
		if s.rolling {
			s.Name = cmp.Or(strings.TrimRight(dir, `/\`), ".")
		}
	}
	for _, s := range found {
		slices.SortFunc(s.files, inRollingOrder)
	}
	return found
}

func inRollingOrder(a, b file) int {
	undated := func(f file) int {
		if strings.HasPrefix(f.base(), "eventlog-") {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(a.number(), b.number()), cmp.Compare(undated(a), undated(b)), cmp.Compare(a.name, b.name))
}
