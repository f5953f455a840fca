package forms

import (
	"fmt"

	"github.com/yarndoc/yarndoc/internal/input/source"
)

const (
	// maxProgram bounds a Terraform file or a script, whose parsers take a hundred
	// times its size in memory.
	maxProgram = 1 << 20
	// maxNesting bounds the marks at which Terraform's parser calls itself.
	maxNesting = 50_000
	// Each cluster of a file is loaded and checked by itself, which reads the file
	// anew. maxReread bounds the file's size times their number.
	maxClusters = 256
	maxReread   = 128 << 20
)

func pastLimit(f *source.File, format string, limit int) error {
	return &source.Error{Origin: f.Origin(0), Cause: "it is past yarndoc's limit of " + fmt.Sprintf(format, limit), Unsupported: true}
}

func checkProgram(f *source.File) error {
	if len(f.Text) > maxProgram {
		return pastLimit(f, "%d MiB for a script or a Terraform file", maxProgram>>20)
	}
	return nil
}

func checkClusters(f *source.File, clusters int) error {
	switch {
	case clusters > maxClusters:
		return pastLimit(f, "%d clusters in one file", maxClusters)
	case clusters*len(f.Text) > maxReread:
		return pastLimit(f, "%d MiB for a file's size times its clusters", maxReread>>20)
	}
	return nil
}
