package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/internal/job"
	"github.com/yarndoc/yarndoc/yarnclient"
)

func init() { register(jobCommand) }

func jobCommand() *cli.Command {
	return &cli.Command{
		Name:      "job",
		Usage:     "why this job was slow, wasteful or failed",
		ArgsUsage: "ID|FILE...",
		Description: "Reads a MapReduce job from JobHistory by its id, or from a .jhist file, an AM's syslog, a part of " +
			"one, or the output of `yarn logs`. Files may be gzipped, a folder is searched, and - is standard input. " +
			"Exits with 1 if there is a warning or an error.",
		UsageText: `
yarndoc job job_1700000000000_0042 --history http://jhs:19888
yarndoc job job_1700000000000_0042-*.jhist syslog.gz
yarn logs -applicationId application_1700000000000_0042 | yarndoc job -`,
		Flags:  slices.Concat([]cli.Flag{formatFlag(), outputFlag(), confFlag()}, serverFlags()),
		Action: postMortem,
	}
}

func postMortem(c *cli.Context) error {
	if c.NArg() == 0 {
		return usagef(c, "job needs a job's id, or a file")
	}
	jobs, err := job.Read(c.Context, c.Args().Slice(), job.Options{
		Stdin: c.App.Reader,
		Client: func() (*yarnclient.Client, error) {
			local, err := localCluster(c)
			if err != nil {
				return nil, err
			}
			return connect(c, local)
		},
	})
	if err != nil {
		return err
	}
	r, wrong := job.Report(jobs)
	return emit(c, r, wrong)
}
