package main

import (
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/internal/evidence"
	"github.com/yarndoc/yarndoc/internal/history"
	"github.com/yarndoc/yarndoc/internal/progress"
	"github.com/yarndoc/yarndoc/internal/scenario"
	"github.com/yarndoc/yarndoc/internal/simulate"
	"github.com/yarndoc/yarndoc/sim"
)

func init() { register(simulateCommand) }

func simulateCommand() *cli.Command {
	return &cli.Command{
		Name:      "simulate",
		Usage:     "what happens to this scenario file, or this Oozie app",
		ArgsUsage: "PATH",
		Description: `Simulate plays a workload on a model of the cluster's scheduler, and says
whether it completes, who waits, and for which limit. PATH is a scenario file or
an Oozie app. With --rm or --snapshot it starts from what the cluster runs now,
and PATH may be left out. It exits 1 unless the workload completes. Ctrl-C gives what is
known so far.`,
		UsageText: `
yarndoc simulate apps/nightly --conf conf --nodes 5x8g:8 --runs 2
yarndoc simulate day.yaml --format html -o day.html
yarndoc simulate repo --days 7 --nodes 40
yarndoc simulate apps/nightly --rm http://rm1:8088
yarndoc simulate day.yaml --set yarn.scheduler.minimum-allocation-mb=512`,
		Flags:  slices.Concat(studyFlags(), []cli.Flag{formatFlag("html", "csv"), outputFlag()}),
		Action: runSimulate,
	}
}

func runSimulate(c *cli.Context) error {
	study, err := loadStudy(c, c.Args().Slice())
	if err != nil {
		return err
	}
	trial, err := study.Prepare(simulate.Variant{})
	if err != nil {
		return err
	}
	bar := progress.New(c.App.ErrWriter, "applications")
	outcome, err := trial.RunTraced(c.Context, bar.Set)
	bar.Close()
	if err != nil {
		return err
	}
	return emit(c, outcome.Report(), outcome.Result.Verdict != sim.Completes)
}

// studyFlags say what to simulate, for every command that does.
func studyFlags() []cli.Flag {
	return slices.Concat(clusterFlags(), oozieFlags(), []cli.Flag{
		&cli.IntFlag{Name: "seed", Usage: "seed the scenario's distributions with `N` (default: its own seed, else 1)"},
		&cli.StringFlag{Name: "until", Usage: "end each run after this simulated `TIME`, such as 12h"},
		&cli.IntFlag{Name: "days", Usage: "play the coordinators under PATH for `N` days"},
		&cli.StringFlag{Name: "from", Usage: "start those days at this `TIME`, such as 2026-03-01 (default: today, in UTC)"},
		snapshotFlag(),
	}, serverFlags())
}

func loadStudy(c *cli.Context, paths []string) (*simulate.Study, error) {
	o := simulate.Options{FallbackConf: fallbackConf(), Seed: c.Int("seed")}
	isLive := c.IsSet("snapshot") || c.IsSet("rm")
	if len(paths) == 1 {
		o.Path = paths[0]
	} else if len(paths) > 1 || !isLive {
		return nil, usagef(c, "%s needs one scenario file or Oozie app, and got %d", c.Command.Name, len(paths))
	}
	if c.IsSet("seed") && (o.Seed < 1 || o.Seed > math.MaxInt32) {
		return nil, usagef(c, "--seed must be from 1 to %d", math.MaxInt32)
	}
	s, err := oozieOptions(c)
	if err != nil {
		return nil, err
	}
	o.Properties, o.HDFSPaths, o.Runs = s.properties, s.hdfsPaths, s.runs
	if o.Cluster, err = clusterOptions(c); err != nil {
		return nil, err
	}
	if o.Until, err = timeFlag(c, "until"); err != nil {
		return nil, err
	}
	if isLive {
		e, err := gather(c, evidence.Question{Thorough: true})
		if err != nil {
			return nil, err
		}
		if o.Live, o.Findings, err = history.Live(e); err != nil {
			return nil, err
		}
	}
	if c.IsSet("days") || c.IsSet("from") {
		window, err := windowOf(c)
		if err != nil {
			return nil, err
		}
		if err := history.PlayCoordinators(c.Context, &o, window); err != nil {
			return nil, err
		}
	}
	return simulate.Load(o)
}

// timeFlag reads a length of time in seconds. It is 0 if the flag is not given.
func timeFlag(c *cli.Context, name string) (int, error) {
	if !c.IsSet(name) {
		return 0, nil
	}
	seconds, err := scenario.ParseTime(c.String(name))
	if err != nil {
		return 0, usagef(c, "--%s: %v", name, err)
	}
	if seconds == 0 {
		return 0, usagef(c, "--%s must be more than 0", name)
	}
	return seconds, nil
}
