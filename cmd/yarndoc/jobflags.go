package main

import (
	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/internal/job"
	"github.com/yarndoc/yarndoc/internal/job/measure"
	"github.com/yarndoc/yarndoc/internal/project"
)

// jobFlags say how jobs are judged. jobOptions reads them.
func jobFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "config", Usage: "read `FILE` in place of the nearest .yarndoc.yaml"},
		&cli.BoolFlag{Name: "no-config", Usage: "read no .yarndoc.yaml"},
	}
}

func jobOptions(c *cli.Context) (job.Options, error) {
	path := c.String("config")
	if c.Bool("no-config") && path != "" {
		return job.Options{}, usagef(c, "--config and --no-config cannot be used together")
	} else if !c.Bool("no-config") && path == "" {
		path = project.Find(".")
	}
	thresholds, err := measure.Load(path)
	return job.Options{Stdin: c.App.Reader, Thresholds: thresholds}, err
}
