package main

import (
	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/fixtures/examples"
	"github.com/yarndoc/yarndoc/internal/report"
)

func init() { register(examplesCommand) }

func examplesCommand() *cli.Command {
	return &cli.Command{
		Name:      "examples",
		Usage:     "write example clusters and apps to try the other commands on",
		ArgsUsage: "FOLDER",
		UsageText: `
yarndoc examples demo
yarndoc lint demo/deadlock --nodes 5
yarndoc simulate demo/planning/day.yaml`,
		Action: func(c *cli.Context) error {
			dir, err := oneArg(c, "a new folder")
			if err != nil {
				return err
			}
			if err := examples.Write(dir); err != nil {
				return err
			}
			return page(c.App.Writer, func(p *report.Printer) {
				p.Paragraph("Wrote the examples to %s. In that folder, try:", dir)
				p.Block("yarndoc lint deadlock --nodes 5\nyarndoc simulate planning/day.yaml")
			})
		},
	}
}
