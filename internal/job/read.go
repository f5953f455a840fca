package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/yarndoc/yarndoc/internal/mapreduce/jhist"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// format is a kind of file, known by its first bytes once it is unpacked.
type format struct {
	detect func(head []byte) bool
	// read returns no job and no error if the file holds none.
	read func(*input) ([]*Job, error)
}

// formats are tried in order. A log has no header, so it comes last.
var formats = []format{
	{jhist.Detect, readHistory},
	{func([]byte) bool { return true }, readAMLog},
}

// inFolder reports whether a file found in a folder may hold a job.
func inFolder(name string) bool {
	name = strings.TrimSuffix(name, ".gz")
	return strings.HasSuffix(name, ".jhist") || strings.HasSuffix(name, ".log") || strings.HasPrefix(name, "syslog")
}

// Options say where arguments that are no files lead.
type Options struct {
	// Stdin is the argument "-".
	Stdin io.Reader
	// Client is called only if an argument is an id.
	Client func() (*yarnclient.Client, error)
}

// Read reads files, folders and ids. Several sources of one job give one Job.
func Read(ctx context.Context, args []string, o Options) ([]*Job, error) {
	var jobs []*Job
	byID := map[string]*Job{}
	for _, arg := range args {
		found, err := readArgument(ctx, arg, o)
		if err != nil {
			return nil, err
		}
		for _, j := range found {
			if same := byID[j.ID]; same != nil && j.ID != "" {
				same.merge(j)
			} else {
				byID[j.ID], jobs = j, append(jobs, j)
			}
		}
	}
	return jobs, nil
}

func readArgument(ctx context.Context, arg string, o Options) (jobs []*Job, err error) {
	info, err := os.Stat(arg)
	switch {
	case arg == "-":
		jobs, err = readStream(ctx, o.Stdin, "standard input", "")
		arg = "standard input"
	case err != nil:
		if id, ok := jobID(arg); ok {
			return readServer(ctx, id, o)
		}
		return nil, fmt.Errorf("%s is neither a file nor a job's id: %w", arg, errors.Unwrap(err))
	case info.IsDir():
		jobs, err = readFolder(ctx, arg)
	default:
		jobs, err = readFile(ctx, arg)
	}
	if err == nil && len(jobs) == 0 {
		err = fmt.Errorf("%s holds no job history and no line of a MapReduce AM's log\n"+
			"the AM's log is the syslog of the application's first container, and part of what `yarn logs` prints", arg)
	}
	return jobs, err
}

// jobID does not take a missing file for an id because its name holds one.
func jobID(arg string) (string, bool) {
	if !strings.Contains(arg, "://") && strings.ContainsAny(arg, `./\`) {
		return "", false
	}
	id, err := yarnclient.ParseID(arg)
	return id.Value, err == nil && id.Kind == yarnclient.ApplicationID
}

func readFolder(ctx context.Context, dir string) (jobs []*Job, err error) {
	// The separator makes a link to a folder count as the folder.
	err = filepath.WalkDir(dir+string(filepath.Separator), func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !inFolder(d.Name()) {
			return err
		}
		found, err := readFile(ctx, path)
		jobs = append(jobs, found...)
		return err
	})
	return jobs, err
}

func readFile(ctx context.Context, path string) ([]*Job, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readStream(ctx, f, path, path)
}

func readStream(ctx context.Context, r io.Reader, name, file string) (jobs []*Job, err error) {
	in, err := open(ctx, r)
	if err == nil {
		in.name, in.file = name, file
		for _, f := range formats {
			if f.detect(in.head()) {
				jobs, err = f.read(in)
				break
			}
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return jobs, nil
}
