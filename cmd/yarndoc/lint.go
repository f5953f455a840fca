package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/report"
	"github.com/yarndoc/yarndoc/internal/suggest"
	"github.com/yarndoc/yarndoc/lint"
)

func init() { register(lintCommand) }

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:      "lint",
		Usage:     "what is wrong in these Oozie apps and Hadoop configs",
		ArgsUsage: "[PATH…]",
		Description: `Lint finds apps and configuration under the paths, by name and by
content. With no path it reads the current folder. Each fix that it offers has
been simulated.`,
		UsageText: `
yarndoc lint . --nodes 10x32g:16
yarndoc lint apps/nightly --conf /etc/hadoop/conf --nodes 40 --runs 2`,
		Flags: slices.Concat(clusterFlags(), oozieFlags(), []cli.Flag{
			&cli.StringFlag{Name: "fail-on", Value: "error", Usage: "exit 1 for a finding of this `SEVERITY` or above: error, warning, info (default: error)"},
			formatFlag(), outputFlag(),
		}),
		Action: runLint,
	}
}

func runLint(c *cli.Context) error {
	failOn := strings.ToLower(c.String("fail-on"))
	if severities := []string{"error", "warning", "info"}; !slices.Contains(severities, failOn) {
		return usagef(c, "--fail-on: %q is no severity%s", failOn, suggest.Hint(failOn, severities))
	}
	options, err := clusterOptions(c)
	if err != nil {
		return err
	}
	s, err := oozieOptions(c)
	if err != nil {
		return err
	}
	result, err := lint.Run(c.Context, lint.Options{
		Paths: c.Args().Slice(), Cluster: options, FallbackConf: fallbackConf(),
		Properties: s.properties, HDFSPaths: s.hdfsPaths, Runs: s.runs,
	})
	if err != nil {
		return err
	}
	return emit(c, lintReport(result), result.Fails(finding.Severity(failOn)))
}

func lintReport(r *lint.Result) report.Report {
	return report.Report{
		Findings: r.Findings,
		Fields: struct {
			Clusters []lint.Cluster `json:"clusters"`
			Apps     int            `json:"apps"`
			Files    int            `json:"files"`
		}{r.Clusters, r.Apps, r.Files},
		After: func(p *report.Printer) {
			for _, c := range r.Clusters {
				p.Paragraph("Hadoop %s (%s), Oozie %s (%s), scheduler %s, size %s.",
					c.Hadoop.Value, c.Hadoop.Why, c.Oozie.Value, c.Oozie.Why, c.Scheduler.Value, c.Size.Value)
			}
			p.Paragraph("%s in %s: %s.", report.Count(r.Apps, "app"), report.Count(r.Files, "file"), report.Tally(r.Findings))
		},
	}
}
