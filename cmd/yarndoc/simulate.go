package main

import (
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/command/importer"
	"github.com/yarndoc/yarndoc/internal/command/simulate"
	"github.com/yarndoc/yarndoc/internal/live/evidence"
	"github.com/yarndoc/yarndoc/internal/report/progress"
)

func simulateCommand() *cli.Command {
	return &cli.Command{
		Name:      "simulate",
		Usage:     "what happens to this scenario file, or this Oozie app",
		ArgsUsage: "[PATH]",
		Description: `Plays a workload on a model of the cluster's scheduler, and says
whether it completes, who waits, and for which limit. PATH is a scenario file or
an Oozie app. With --rm or --snapshot it starts from what the cluster runs now,
and with --store it replays a day of the monitor's history; PATH may then be
left out. Exits with 1 if the workload does not complete, and
with 2 if a gap could change the answer. Ctrl-C gives what is known so far.`,
		UsageText: `
yarndoc simulate apps/nightly --conf conf --nodes 5x8g:8 --runs 2
yarndoc simulate day.yaml --format html -o day.html
yarndoc simulate repo --days 7 --nodes 40
yarndoc simulate apps/nightly --rm http://rm1:8088
yarndoc simulate --store yarndoc.db --since 2026-03-02 --days 1
yarndoc simulate day.yaml --set yarn.scheduler.minimum-allocation-mb=512`,
		Flags:  slices.Concat(studyFlags(), []cli.Flag{formatFlag("html", "csv"), outputFlag()}),
		Action: runSimulate,
	}
}

func runSimulate(c *cli.Context) error {
	defer simulationPace.keep()()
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
	outcome.Baseline = study.Baseline(c.Context)
	return emit(c, outcome.Report())
}

// studyFlags say what to simulate, for every command that does.
func studyFlags() []cli.Flag {
	return slices.Concat(clusterFlags(), oozieFlags(), []cli.Flag{
		&cli.IntFlag{Name: "seed", Usage: "seed the scenario's distributions with `N` (default: its own seed, else 1)"},
		&cli.DurationFlag{Name: "stop-after", Usage: "end each run after this simulated `TIME`, such as 12h"},
		&cli.IntFlag{Name: "days", Usage: "play `N` days of the store, or of the coordinators under PATH"},
		textFlag("since", "start those days at this `DATE`, such as 2026-03-01 (default: the store's last day, or today in UTC)"),
		textFlag("until", "end those days before this `DATE`"),
		snapshotFlag(), textFlag("store", "replay the history that the monitor keeps in `FILE`"),
	}, configFlags(), serverFlags())
}

func loadStudy(c *cli.Context, paths []string) (*simulate.Study, error) {
	o := simulate.Options{FallbackConf: fallbackConf(), Seed: c.Int("seed")}
	isLive := c.IsSet("snapshot") || c.IsSet("rm")
	switch {
	case len(paths) == 1:
		o.Path = paths[0]
	case len(paths) > 1:
		return nil, usagef(c, "%s takes one scenario file or Oozie app, and got %d", c.Command.Name, len(paths))
	case !isLive && !c.IsSet("store"):
		return nil, usagef(c, "%s needs a scenario file, an Oozie app, --rm, --store or --snapshot", c.Command.Name)
	}
	if err := inRange(c, "seed", math.MaxInt32); err != nil {
		return nil, err
	}
	s, err := oozieOptions(c)
	if err != nil {
		return nil, err
	}
	o.Properties, o.HDFSPaths, o.Runs = s.properties, s.hdfsPaths, s.runs
	o.Cluster, err = clusterOptions(c)
	if err != nil {
		return nil, err
	}
	o.Until, err = simulatedSeconds(c, "stop-after")
	if err != nil {
		return nil, err
	}
	if c.IsSet("store") {
		return loadHistory(c, o)
	}
	if isLive {
		e, err := gather(c, evidence.Question{Thorough: true})
		if err != nil {
			return nil, err
		}
		e.IdleAfter, err = idleAfter(c)
		if err != nil {
			return nil, err
		}
		o.Live, o.Findings, err = importer.Live(c.Context, e)
		if err != nil {
			return nil, err
		}
	}
	if c.IsSet("days") || c.IsSet("since") || c.IsSet("until") {
		window, err := windowOf(c)
		if err != nil {
			return nil, err
		}
		if err := importer.PlayCoordinators(c.Context, &o, window); err != nil {
			return nil, err
		}
	}
	return simulate.Load(o)
}

// loadHistory studies a window of the monitor's store, with the path's workload on top.
func loadHistory(c *cli.Context, o simulate.Options) (*simulate.Study, error) {
	window, err := windowOf(c)
	if err != nil {
		return nil, err
	}
	// Other nodes and settings are a change to be played, not what the history ran on.
	im := &importer.Import{Window: window, Cluster: cluster.Options{Paths: o.Cluster.Paths}}
	if err := importStore(c, im); err != nil {
		return nil, err
	}
	if err := im.Play(c.Context, &o); err != nil {
		return nil, err
	}
	return simulate.Load(o)
}
