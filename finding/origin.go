package finding

import "fmt"

// Source says what kind of place a value came from.
type Source string

// The sources of a value.
const (
	FromFile    Source = "file"    // a line of a file
	FromDefault Source = "default" // a default of Hadoop, Oozie or Spark
	FromFlag    Source = "flag"    // the command line or the calling program
	FromServer  Source = "server"  // a live server, or a snapshot of one
	Assumed     Source = "assumed" // yarndoc's own assumption; no error rests on it
)

// Origin is where a value came from.
type Origin struct {
	Source Source `json:"source,omitempty"`
	File   string `json:"file,omitempty"`
	// Line and Column count from 1; Column counts characters.
	Line   int `json:"line,omitempty"`
	Column int `json:"column,omitempty"`
	// Note names an origin that is no file, such as "Oozie 5 default" or "--set".
	Note string `json:"note,omitempty"`
}

// String gives "file:line", or the note where there is no file.
func (o Origin) String() string {
	switch {
	case o.File != "" && o.Line > 0:
		return fmt.Sprintf("%s:%d", o.File, o.Line)
	case o.File != "":
		return o.File
	case o.Note != "":
		return o.Note
	}
	return string(o.Source)
}
