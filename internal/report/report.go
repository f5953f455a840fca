// Package report writes a command's result in the format that the user chose.
// It is the one place where users' text is made safe to show.
package report

import (
	"io"
	"maps"
	"slices"

	"github.com/yarndoc/yarndoc/finding"
)

// Report is what a command has to say, in no format yet.
type Report struct {
	Findings []finding.Finding
	// Fields is a struct whose members JSON adds to the envelope, or nil.
	Fields any
	// Before and After print what the text format has around the findings.
	// Either may be nil.
	Before, After func(*Printer)
}

// Options are choices that a format may honour.
type Options struct {
	Color bool
}

// Format writes a report.
type Format func(io.Writer, Report, Options) error

// A new format is a file with one function, and a line here.
var formats = map[string]Format{
	"text": Text,
	"json": JSON,
}

// Formats lists the names of the formats.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// Lookup finds a format by name.
func Lookup(name string) (Format, bool) {
	f, ok := formats[name]
	return f, ok
}
