package main

import (
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/internal/evidence"
	"github.com/yarndoc/yarndoc/internal/history"
	"github.com/yarndoc/yarndoc/internal/progress"
	"github.com/yarndoc/yarndoc/internal/report"
	"github.com/yarndoc/yarndoc/internal/secret"
)

func init() { register(importCommand) }

func importCommand() *cli.Command {
	return &cli.Command{
		Name:      "import",
		Usage:     "write a scenario from a cluster's history or coordinators",
		ArgsUsage: "[PATH…]",
		Description: `Import writes a scenario that you can edit and simulate. With no PATH it
reads the finished applications, the queues and the nodes from the servers or a
snapshot: by default, the last day's. A PATH is a .jhist file, a trace of
Hadoop's load simulator or of Rumen, or a folder of histories or of Oozie
coordinators. What had to be estimated is marked.`,
		UsageText: `
yarndoc import --rm http://rm1:8088 --from 2026-03-02 --days 1 -o day.yaml
yarndoc import done/2026/03 --conf /etc/hadoop/conf --nodes 40 -o march.yaml
yarndoc import oozie-repo --days 7 -o week.yaml`,
		Flags: slices.Concat([]cli.Flag{
			outputFlag(),
			&cli.StringFlag{Name: "from", Usage: "take what finished, or is due, from this `TIME`: 2026-03-01, 2026-03-01T06:00Z, or 36h for that long ago"},
			&cli.StringFlag{Name: "to", Usage: "and before this `TIME`"},
			&cli.IntFlag{Name: "days", Usage: "or for `N` days"},
			snapshotFlag(),
		}, clusterFlags(), slices.DeleteFunc(oozieFlags(), func(f cli.Flag) bool { return f.Names()[0] == "runs" }), serverFlags()),
		Action: runImport,
	}
}

func runImport(c *cli.Context) error {
	submitted, err := oozieOptions(c)
	if err != nil {
		return err
	}
	bar := progress.New(c.App.ErrWriter, "importing")
	defer bar.Close()
	im := &history.Import{Properties: submitted.properties, HDFSPaths: submitted.hdfsPaths, Progress: bar.Set}
	if im.Window, err = windowOf(c); err != nil {
		return err
	}
	if im.Cluster, err = clusterOptions(c); err != nil {
		return err
	}
	if c.NArg() == 0 || c.IsSet("rm") || c.IsSet("snapshot") || c.IsSet("history") {
		if err := importServers(c, im); err != nil {
			return err
		}
	}
	for _, path := range c.Args().Slice() {
		if err := im.AddPath(c.Context, path); err != nil {
			return err
		}
	}
	s, err := im.Scenario(c.Context)
	if bar.Close(); err != nil {
		return err
	}
	if err := output(c, func(w io.Writer) error { return im.Write(w, s, filepath.Dir(c.String("output"))) }); err != nil {
		return err
	}
	return page(c.App.ErrWriter, func(p *report.Printer) {
		for _, note := range im.Notes {
			p.Paragraph("%s", secret.Mask(note))
		}
	})
}

func importServers(c *cli.Context, im *history.Import) error {
	if c.IsSet("snapshot") {
		e, err := gather(c, evidence.Question{})
		if err != nil {
			return err
		}
		return im.AddCluster(c.Context, e, nil)
	}
	local, err := localCluster(c)
	if err != nil {
		return err
	}
	client, err := connect(c, local)
	if err != nil {
		return err
	}
	if client.HasHistory() && !client.HasResourceManager() {
		return im.AddJobHistory(c.Context, client)
	}
	e, err := gather(c, evidence.Question{})
	if err != nil {
		return err
	}
	return im.AddCluster(c.Context, e, client)
}

// maxDays is ten years.
const maxDays = 3650

// windowOf reads --from, --to and --days. Days alone are the last of a history, or
// the next of coordinators.
func windowOf(c *cli.Context) (w history.Window, err error) {
	for flag, t := range map[string]*time.Time{"from": &w.From, "to": &w.To} {
		if !c.IsSet(flag) {
			continue
		}
		if *t, err = history.ParseTime(c.String(flag), time.Now()); err != nil {
			return w, usagef(c, "--%s: %v", flag, err)
		}
	}
	switch w.Days = c.Int("days"); {
	case c.IsSet("days") && (w.Days < 1 || w.Days > maxDays):
		return w, usagef(c, "--days must be from 1 to %d, not %d", maxDays, w.Days)
	case c.IsSet("days") && c.IsSet("from") && c.IsSet("to"):
		return w, usagef(c, "give two of --from, --to and --days, not all three")
	case c.IsSet("from") && c.IsSet("to") && (!w.From.Before(w.To) || w.To.After(w.From.AddDate(0, 0, maxDays))):
		return w, usagef(c, "--from must be before --to, by at most %d days", maxDays)
	case c.IsSet("days") && c.IsSet("from"):
		w.To = w.From.Add(w.Length())
	case c.IsSet("days") && c.IsSet("to"):
		w.From = w.To.Add(-w.Length())
	}
	return w, nil
}
