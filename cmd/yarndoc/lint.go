package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/cmd/yarndoc/internal/lintreport"
	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/input/source"
	"github.com/yarndoc/yarndoc/internal/live"
	"github.com/yarndoc/yarndoc/internal/live/evidence"
	"github.com/yarndoc/yarndoc/internal/report"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/lint"
	"github.com/yarndoc/yarndoc/yarnclient"
)

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:      "lint",
		Usage:     "what is wrong in these Oozie apps and Hadoop configs",
		ArgsUsage: "[PATH…]",
		Description: `Finds apps and configuration under the paths, by name and by
content. With no path it reads the current folder, and with - one file from
standard input. Flags override the nearest .yarndoc.yaml. It asks no server
unless given --rm, from which it takes the nodes, the versions and, if the files
have none, the queues; or --oozie-url, for Oozie's version and settings.
Exits with 1 for a finding at or above --fail-on, and with 2 if it found nothing
to check, or a gap could hide a fault.`,
		UsageText: `
yarndoc lint . --nodes 10x32g:16
yarndoc lint apps/nightly --conf /etc/hadoop/conf --nodes 40 --runs 2
yarndoc lint --base origin/main --format github
yarndoc lint --diff
yarndoc lint - --stdin-filename apps/nightly/workflow.xml < buffer`,
		Flags: slices.Concat(clusterFlags(), oozieFlags(), []cli.Flag{
			textFlag("spark", "Spark's `VERSION`, such as 3.5 or 2.4 (default: detected, else the newest)"),
			textFlag("base", "report only what is new since `GITREF|DIR`, a Git revision or a folder, and judge the change itself"),
			&cli.BoolFlag{Name: "diff", Usage: "print the safe fixes as a patch, and change nothing"},
			&cli.BoolFlag{Name: "fix", Usage: "make the safe fixes, and report what is left"},
			textFlag("baseline", "leave out the findings that are listed in `FILE`"),
			&cli.BoolFlag{Name: "update-baseline", Usage: "write today's findings to the baseline"},
			repeatable("env", "check only the environment `NAME` of .yarndoc.yaml"),
			textFlag("stdin-filename", "the `PATH` that standard input stands for"),
			oneOf("fail-on", "exit 1 for a finding of this `SEVERITY` or above", severities, "error"),
			formatFlag("sarif", "github", "gitlab", "junit"), outputFlag(), snapshotFlag(),
		}, configFlags(), serverFlags()),
		Action: runLint,
	}
}

func runLint(c *cli.Context) error {
	defer lintPace.keep()()
	o, err := lintOptions(c)
	if err != nil {
		return err
	}
	// Lint asks no server unless it is told to.
	if c.IsSet("snapshot") || c.IsSet("rm") {
		if err := addRunningCluster(c, &o); err != nil {
			return err
		}
	}
	if c.IsSet("oozie-url") {
		if err := addOozieServer(c, &o); err != nil {
			return err
		}
	}
	if c.Bool("fix") || c.Bool("diff") {
		return runRepair(c, o)
	}
	result, err := lint.Run(c.Context, o)
	if err != nil {
		return err
	}
	return emit(c, lintreport.New(failingAsAsked(c, result), o))
}

func addRunningCluster(c *cli.Context, o *lint.Options) error {
	e, err := gather(c, evidence.Question{NoEngines: true})
	if err != nil {
		return err
	}
	m, err := live.New(e)
	if err != nil {
		return fmt.Errorf("the running cluster cannot be modelled: %w", err)
	}
	o.Running = new(m.Options())
	if e.Oozie.Version != "" {
		o.OozieServer = new(e.Oozie.Options())
	}
	// The model needs the queues and the nodes, and lint has no use for applications.
	settings := evidence.Evidence{Gaps: slices.DeleteFunc(slices.Clone(e.Gaps), func(g evidence.Gap) bool { return g.Part != evidence.PartSettings })}
	o.RunningGaps = settings.Findings(evidence.Weights{evidence.PartSettings: finding.GapMayHide})
	return nil
}

func addOozieServer(c *cli.Context, o *lint.Options) error {
	if c.String("oozie-url") == "" {
		return usagef(c, "--oozie-url needs a URL")
	}
	client, err := yarnclient.New(clientOptions(c, nil))
	if err != nil {
		return err
	}
	var server evidence.Oozie
	if err := server.ReadServer(c.Context, client); err != nil {
		return err
	}
	o.OozieServer = new(server.Options())
	return nil
}

func failingAsAsked(c *cli.Context, r *lint.Result) *lint.Result {
	r.FailOn = cmp.Or(finding.Severity(strings.ToLower(c.String("fail-on"))), r.FailOn)
	return r
}

func runRepair(c *cli.Context, o lint.Options) error {
	repair, err := lint.Fix(c.Context, o)
	if err != nil {
		return err
	}
	result := failingAsAsked(c, repair.After)
	switch {
	case c.Bool("diff"):
		result = failingAsAsked(c, repair.Before)
		err = output(c, func(w io.Writer) error { return lintreport.Diff(w, repair) })
	case o.Only != "":
		err = output(c, func(w io.Writer) error { return lintreport.Content(w, repair, o) })
	default:
		if err := repair.Write(); err != nil {
			return err
		}
		return emit(c, lintreport.Repaired(repair, o))
	}
	if err != nil {
		return err
	}
	// A remark that nobody reads must not change the exit code.
	_ = report.Text(c.App.ErrWriter, lintreport.Proposed(repair), report.Options{})
	return conclude(lintreport.New(result, o).Verdict())
}

func lintOptions(c *cli.Context) (lint.Options, error) {
	if err := checkLintFlags(c); err != nil {
		return lint.Options{}, err
	}
	options, err := clusterOptions(c)
	if err == nil && c.IsSet("spark") {
		options.Spark, err = cluster.ParseSpark(c.String("spark"))
	}
	if err != nil {
		return lint.Options{}, err
	}
	s, err := oozieOptions(c)
	o := lint.Options{
		Paths: c.Args().Slice(), Cluster: options, FallbackConf: fallbackConf(),
		Properties: s.properties, HDFSPaths: s.hdfsPaths, Runs: s.runs,
		Config: c.String("config"), NoConfig: c.Bool("no-config"), Environments: c.StringSlice("env"),
		Base: c.String("base"), Baseline: c.String("baseline"), UpdateBaseline: c.Bool("update-baseline"),
	}
	if err != nil || !slices.Contains(o.Paths, "-") && !c.IsSet("stdin-filename") {
		return o, err
	}
	if len(o.Paths) > 1 || len(o.Paths) == 1 && o.Paths[0] != "-" || o.UpdateBaseline {
		return o, usagef(c, "standard input is linted by itself, with no other path and no --update-baseline")
	}
	data, err := io.ReadAll(io.LimitReader(c.App.Reader, source.MaxSize+1))
	if len(data) > source.MaxSize {
		return o, fmt.Errorf("standard input is larger than yarndoc's limit of %d MiB", source.MaxSize>>20)
	}
	o.Only = filepath.Clean(cmp.Or(c.String("stdin-filename"), lintreport.StdinName(data)))
	o.Paths, o.Contents = []string{o.Only}, map[string][]byte{o.Only: data}
	return o, err
}

var severities = []string{"error", "warning", "info"}

func checkLintFlags(c *cli.Context) error {
	failOn := c.String("fail-on")
	if c.IsSet("fail-on") && !slices.Contains(severities, strings.ToLower(failOn)) {
		return usagef(c, "--fail-on: %q is no severity%s", failOn, words.Hint(failOn, severities))
	}
	// An unset variable in a script must not turn the comparison off.
	if c.IsSet("base") && c.String("base") == "" {
		return usagef(c, "--base needs a Git revision or a folder")
	}
	if c.Bool("diff") && formatOf(c) != "text" {
		return usagef(c, "--diff prints a patch, which has no other format")
	}
	return cmp.Or(notBoth(c, "fix", "diff"), notBoth(c, "config", "no-config"))
}
