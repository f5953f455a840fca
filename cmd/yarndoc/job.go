package main

import (
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/internal/command/job"
	"github.com/yarndoc/yarndoc/sim"
)

func jobCommand() *cli.Command {
	return &cli.Command{
		Name:      "job",
		Usage:     "why this job was slow, wasteful or failed",
		ArgsUsage: "ID|FILE…",
		Description: "Says where a Spark, Tez or MapReduce job's time went, what it held against what it used, and what to " +
			"change, the costliest first. It reads a Spark event log (a file, a rolling log's folder or a History Server's " +
			"zip), a Tez history, a .jhist file, an AM's syslog or the output of `yarn logs`, compressed or not, on disk or in HDFS, or " +
			"asks a history server by id. A folder is searched, and - is standard input. " +
			"Exits with 1 if there is a warning or an error, and with 2 if too little could be read to tell.",
		UsageText: `
yarndoc job eventlog_v2_application_1700000000000_0042
yarndoc job application_1700000000000_0042 --spark-history http://shs:18080
yarndoc job webhdfs://nn:9870/spark-logs/app.zstd --format html -o job.html
yarndoc job job_1700000000000_0042 --history http://jhs:19888
yarndoc job job_1700000000000_0042-*.jhist syslog.gz
yarndoc job history.txt.appattempt_1700000000000_0042_000001 --dag 3
yarn logs -applicationId application_1700000000000_0042 | yarndoc job -`,
		Flags: slices.Concat([]cli.Flag{
			formatFlag("html"), outputFlag(), repeatable("executors", "also replay a Spark job with `N` executors or, in local mode, slots"),
			tezHistoryFlag(),
			&cli.UintFlag{Name: "dag", Usage: "of a Tez session, report only on the DAG of number `N`"},
		}, configFlags(), logFlags()),
		Action: postMortem,
	}
}

func postMortem(c *cli.Context) error {
	if c.NArg() == 0 {
		return usagef(c, "job needs a job's id, or a file")
	}
	o, err := jobOptions(c)
	if err != nil {
		return err
	}
	for text := range strings.FieldsFuncSeq(strings.Join(c.StringSlice("executors"), ","), func(r rune) bool { return r == ',' }) {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || n < 1 || n > 100_000 {
			return usagef(c, "--executors takes a count from 1 to 100000, not %q", text)
		}
		o.Executors = append(o.Executors, n)
	}
	if c.IsSet("conf") {
		local, err := localCluster(c)
		if err != nil {
			return err
		}
		// A scheduler that would not start is lint's matter; the log's own copy then serves.
		o.YARN, _ = sim.New(local)
	}
	o.Tez = func() (job.TezHistory, error) { return tezHistory(c) }
	o.Pasted, o.DAG = true, int(c.Uint("dag"))
	stopPacing := logPace.keep()
	defer stopPacing()
	o, done := withProgress(c, o)
	jobs, err := job.Read(c.Context, c.Args().Slice(), o)
	done()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.Session != nil }) {
		stopPacing()
		defer tezChecksPace.keep()()
		debug.FreeOSMemory()
	}
	return emit(c, job.Report(jobs))
}
