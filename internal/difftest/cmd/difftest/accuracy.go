package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/yarndoc/yarndoc/internal/difftest"
	"github.com/yarndoc/yarndoc/internal/lab"
)

const (
	page       = "docs/accuracy.md"
	tableStart = "<!-- make accuracy writes from here -->\n"
	tableEnd   = "<!-- to here -->\n"
)

func record(c *cli.Context) error {
	root, err := lab.Root()
	if err != nil {
		return err
	}
	kinds := append([]string{difftest.Base, difftest.Mixed}, difftest.FeatureNames()...)
	if c.NArg() > 0 {
		kinds = expand(c.Args().Slice())
	}
	records, err := difftest.DrawHeldOut(c.Context, kinds, func(done, of int) {
		if done%100 == 0 || done == of {
			fmt.Fprintf(os.Stderr, "drew %d of %d\n", done, of)
		}
	})
	if err != nil || c.NArg() > 0 {
		return err
	}
	return difftest.WriteRecords(filepath.Join(root, difftest.Recording), records...)
}

func table(c *cli.Context) error {
	root, err := lab.Root()
	if err != nil {
		return err
	}
	records, err := difftest.ReadRecords(filepath.Join(root, difftest.Recording))
	if err != nil {
		return err
	}
	accuracy := difftest.Measure(difftest.CompareAll(c.Context, records))
	if c.Err() != nil {
		return c.Err()
	}
	fmt.Print(accuracy.Markdown())
	if err := rewrite(filepath.Join(root, page), accuracy.Markdown()); err != nil {
		return err
	}
	if short := accuracy.Shortfalls(); len(short) > 0 {
		return errors.New("short of the targets:\n  " + strings.Join(short, "\n  "))
	}
	return nil
}

func rewrite(path, tables string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, ok1 := strings.Cut(string(text), tableStart)
	_, after, ok2 := strings.Cut(rest, tableEnd)
	if !ok1 || !ok2 {
		return fmt.Errorf("%s lacks the comments that mark the tables' place", path)
	}
	return os.WriteFile(path, []byte(before+tableStart+"\n"+tables+"\n"+tableEnd+after), 0o644)
}

// expand turns a prefix of features, such as "fair-*", into their names.
func expand(kinds []string) []string {
	var all []string
	for _, kind := range kinds {
		prefix, wild := strings.CutSuffix(kind, "*")
		if !wild {
			all = append(all, kind)
			continue
		}
		for _, name := range difftest.FeatureNames() {
			if strings.HasPrefix(name, prefix) {
				all = append(all, name)
			}
		}
	}
	return all
}
