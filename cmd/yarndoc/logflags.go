package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/internal/job"
	"github.com/yarndoc/yarndoc/internal/progress"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// logFlags say where the logs of jobs are served, less those that a command has
// no use for or has its own meaning of. withServers reads them.
func logFlags(without ...string) []cli.Flag {
	all := slices.Concat([]cli.Flag{
		confFlag(),
		&cli.StringFlag{Name: "spark-history", Usage: "the Spark History Server's `URL`"},
		repeatable("webhdfs", "the `URL` of a NameNode's web port or of HttpFS, for hdfs:// paths"),
	}, serverFlags())
	return slices.DeleteFunc(all, func(f cli.Flag) bool { return f.Names()[0] == "oozie-url" || slices.Contains(without, f.Names()[0]) })
}

// withServers lets a reader of jobs reach ids and HDFS. It contacts nothing.
// User is the name to give, or empty for the default.
func withServers(c *cli.Context, o job.Options, user string) job.Options {
	client := func(nameNodes []string) (*yarnclient.Client, error) {
		local, err := localCluster(c)
		if err != nil {
			return nil, err
		}
		options, err := clientOptions(c, local)
		if err != nil {
			return nil, err
		}
		options.User, options.SparkHistory, options.NameNodes = userName(user), c.String("spark-history"), nameNodes
		return yarnclient.New(options)
	}
	o.Client = func() (*yarnclient.Client, error) { return client(nil) }
	o.AskResourceManager = c.IsSet("rm")
	o.HDFS = func(address string) (*yarnclient.Client, error) {
		address = cmp.Or(address, strings.Join(c.StringSlice("webhdfs"), ","))
		if address == "" {
			return nil, usagef(c, "an hdfs:// path needs --webhdfs URL, the web port of its NameNode; or write webhdfs://host:9870/path")
		}
		return client(strings.Split(address, ","))
	}
	return o
}

// withProgress shows the megabytes read. Call done before anything is printed.
func withProgress(c *cli.Context, o job.Options) (_ job.Options, done func()) {
	bar := progress.New(c.App.ErrWriter, "MB read")
	o.Progress = func(read, total int64) {
		if total >= 0 {
			read, total = min(read, total), total+1<<20
		}
		bar.Set(int(read>>20), int(total>>20))
	}
	return o, bar.Close
}
