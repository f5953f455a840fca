package importer

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/yarndoc/yarndoc/internal/input/unpack"
	"github.com/yarndoc/yarndoc/internal/live"
	"github.com/yarndoc/yarndoc/internal/live/evidence"
	"github.com/yarndoc/yarndoc/internal/text/words"
	"github.com/yarndoc/yarndoc/internal/workload/scenario"
	"github.com/yarndoc/yarndoc/yarnclient"
)

const (
	// maxTable bounds a CSV trace, which is held whole while it is read.
	maxTable = 256 << 20
	// maxTitleRows is how far down the header is looked for.
	maxTitleRows = 20
)

// column is something that a CSV trace can say of a job.
type column string

// The columns, as the manual names them.
const (
	colID, colName, colUser, colQueue, colType column = "id", "name", "user", "queue", "type"
	colSubmit, colStart, colFinish             column = "submit", "start", "finish"
	colAM, colMemory, colVCores                column = "am", "memory", "vcores"
	colContainers, colDuration                 column = "containers", "duration"
	colMemorySeconds, colVCoreSeconds          column = "memory_seconds", "vcore_seconds"
)

// headings are a column's names, in letters alone. They take in those of the
// ResourceManager's replies and of `simulate --format csv`.
var headings = map[column][]string{
	colID: {"id", "appid", "applicationid", "jobid"}, colName: {"name", "jobname", "applicationname"},
	colUser: {"user", "username"}, colQueue: {"queue", "queuename"}, colType: {"type", "applicationtype"},
	colSubmit: {"submit", "submitted", "submittime", "startedtime"},
	colStart:  {"start", "starttime", "launchtime"},
	colFinish: {"finish", "finished", "finishtime", "finishedtime", "end", "endtime"},
	colAM:     {"am", "ammemory"}, colMemory: {"memory", "containermemory"}, colVCores: {"vcores", "containervcores"},
	colContainers: {"containers", "tasks"}, colDuration: {"duration"},
	colMemorySeconds: {"memoryseconds", "mbseconds"}, colVCoreSeconds: {"vcoreseconds"},
}

// units may end a heading, and then hold for its bare numbers.
var units = map[column][]string{
	colSubmit: timeUnits, colStart: timeUnits, colFinish: timeUnits, colDuration: timeUnits,
	colAM: {"mb", "gb"}, colMemory: {"mb", "gb"},
}

// field is a column's place in a row.
type field struct {
	index int
	unit  string
}

// table is a CSV trace below its header.
type table struct {
	fields map[column]field
	header []string
	rows   []row
	// decimalComma is true if commas do not part the cells, and so may be in numbers.
	decimalComma bool
	order        dateOrder
}

type row struct {
	line  int
	cells []string
}

func (im *Import) addTable(r io.Reader) error {
	data, err := unpack.AtMost(r, maxTable)
	if err != nil {
		return err
	}
	t, err := readTable(data)
	if err != nil {
		return err
	}
	if err := t.check(); err != nil {
		return err
	}
	var unread []string
	for i, heading := range t.header {
		if c, _ := columnOf(heading); c == "" && strings.TrimSpace(heading) != "" {
			unread = append(unread, fmt.Sprintf("%q", words.OneLine(t.header[i], maxName)))
		}
	}
	if len(unread) > 0 {
		im.note("The trace has columns that are not read: %s.", words.Some(unread, 6))
	}
	for _, row := range t.rows {
		if err := im.addRow(t, row); err != nil {
			return fmt.Errorf("line %d: %w", row.line, err)
		}
	}
	return nil
}

// readTable finds the separator with which one of the first rows is a header.
func readTable(data []byte) (*table, error) {
	if !bytes.Contains(data, []byte("\n")) {
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	for _, separator := range ",;\t|" {
		r := csv.NewReader(bytes.NewReader(data))
		r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
		for range maxTitleRows {
			header, err := r.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			isSubmit := func(heading string) bool { c, _ := columnOf(heading); return c == colSubmit }
			if err == nil && len(header) > 1 && slices.ContainsFunc(header, isSubmit) {
				t := &table{header: header, decimalComma: separator != ','}
				return t, cmp.Or(t.place(), t.read(r))
			}
		}
	}
	return nil, errUnknown
}

func columnOf(heading string) (column, string) {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	for c, names := range headings {
		for _, unit := range append([]string{""}, units[c]...) {
			if name, ok := strings.CutSuffix(letters, unit); ok && slices.Contains(names, name) {
				return c, unit
			}
		}
	}
	return "", ""
}

func (t *table) place() error {
	t.fields = map[column]field{}
	for i, heading := range t.header {
		c, unit := columnOf(heading)
		if old, twice := t.fields[c]; twice {
			return fmt.Errorf("the columns %q and %q both give %s; keep one", t.header[old.index], heading, c)
		}
		if c != "" {
			t.fields[c] = field{i, unit}
		}
	}
	return nil
}

func (t *table) read(r *csv.Reader) error {
	for {
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		filled := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return strings.TrimSpace(cell) == "" })
		if len(filled) == 0 || slices.Equal(cells, t.header) || strings.HasPrefix(cells[0], "#") && len(filled) == 1 {
			continue
		}
		row := row{line, cells}
		if isTotal := strings.EqualFold(strings.Trim(filled[0], " :"), "total"); isTotal && (t.cell(row, colSubmit) == "" || t.cell(row, colSubmit) == filled[0]) {
			continue
		}
		if len(cells) > len(t.header) && strings.TrimSpace(strings.Join(cells[len(t.header):], "")) != "" {
			return fmt.Errorf("line %d has %d cells, and the header %d; put a value that holds the separator in quotes", line, len(cells), len(t.header))
		}
		t.rows = append(t.rows, row)
		if len(t.rows) > scenario.MaxApps {
			return fmt.Errorf("it has more than %d jobs", scenario.MaxApps)
		}
	}
}

// blanks are what programs write for a value that they lack.
var blanks = []string{"n/a", "#n/a", "na", "nan", "null", "none", "-", `\n`}

// cell is empty for a column that the table or the row lacks.
func (t *table) cell(r row, c column) string {
	f, ok := t.fields[c]
	if !ok || f.index >= len(r.cells) {
		return ""
	}
	text := strings.TrimSpace(r.cells[f.index])
	isText := c == colName || c == colUser || c == colQueue
	if !isText && slices.Contains(blanks, strings.ToLower(text)) {
		return ""
	}
	return text
}

func (im *Import) addRow(t *table, r row) error {
	v := &values{table: t, row: r}
	j := &job{
		id: t.cell(r, colID), user: t.cell(r, colUser), queue: t.cell(r, colQueue),
		name:   cmp.Or(t.cell(r, colName), t.cell(r, colID), fmt.Sprint("job", len(im.jobs)+1)),
		submit: v.moment(colSubmit), start: v.moment(colStart), finish: v.moment(colFinish),
	}
	app := &scenario.App{AM: oneCore(v.megabytes(colAM)), Tasks: scenario.Tasks{Count: int(v.count(colContainers, scenario.MaxContainers))}}
	app.Size.MemoryMB, app.Size.VCores = v.megabytes(colMemory), v.count(colVCores, 1<<20)
	duration, mbSeconds, coreSeconds := v.length(colDuration), v.count(colMemorySeconds, 1<<53), v.count(colVCoreSeconds, 1<<53)
	switch {
	case v.err != nil:
		return v.err
	case j.submit == 0:
		return errors.New("it has no time of submission")
	case j.start != 0 && j.start < j.submit || j.finish != 0 && j.finish < max(j.submit, j.start):
		return errors.New("submit, start and finish must be in that order")
	case j.finish == 0 && duration == 0:
		im.untimed++
		return nil
	}
	j.service = live.IsSession(t.cell(r, colType), j.name)
	if j.finish == 0 {
		j.finish, j.guessedEnd = cmp.Or(j.start, j.submit)+duration, true
	}
	// With no count of containers, a duration is the whole job's, and so that of its totals.
	given := t.cell(r, colContainers) != ""
	if mbSeconds > 0 && (!j.guessedEnd || !given) {
		j.seen = &evidence.App{App: yarnclient.App{
			ID: j.id, Name: j.name, Type: t.cell(r, colType), AM: app.AM, MemorySeconds: mbSeconds, VCoreSeconds: coreSeconds,
		}}
	}
	if j.seen == nil || given && (duration > 0 || app.Count == 0 || app.Size.MemoryMB > 0 && app.AM.MemoryMB > 0) {
		j.shapeAsGiven(app, duration, given)
	} else {
		j.containers, j.each = app.Count, app.Size
	}
	j.tabled = true
	j.cutTo(im.Window)
	im.add(j)
	return nil
}

// cutTo leaves of a row what lies before the window's end, and of a session only
// what lies after its start.
func (j *job) cutTo(w Window) {
	from, to, ran := millis(w.From), millis(w.To), j.ran()
	if j.finish < from || to > 0 && j.submit >= to {
		return
	}
	if to > 0 && j.finish >= to {
		j.finish, j.unfinished = to-1, true
		j.start = min(j.start, j.finish)
	}
	if j.service && j.submit < from {
		j.submit, j.start = from, max(j.start, from)
	}
	share := float64(j.ran()) / float64(ran)
	if j.seen != nil {
		scaleTotals(j.seen, share)
	}
	if j.app != nil && share < 1 {
		j.app.Duration = scenario.Fixed(min(j.app.Duration.Seconds[0], j.ran()))
	}
}

// shapeAsGiven completes the shape of a row. With no duration, its containers
// share its MB-seconds, or else last as long as it ran.
func (j *job) shapeAsGiven(app *scenario.App, duration int64, counted bool) {
	if !counted && app.Size.MemoryMB > 0 {
		app.Count = 1
	}
	if !counted {
		j.estimate("containers")
	}
	if app.AM.MemoryMB == 0 {
		j.estimate("am")
	}
	if app.Count > 0 && app.Size.MemoryMB == 0 {
		j.estimate("memory")
	}
	if app.Count == 0 {
		app.Size.MemoryMB, app.Size.VCores = 0, 0
	}
	j.app, app.Duration = app, scenario.Fixed(cmp.Or(seconds(duration), j.ran()))
	if duration > 0 || app.Count == 0 {
		return
	}
	j.estimate("duration")
	if j.seen != nil {
		j.work = j.workBeside(app.AM.MemoryMB, app.Size.MemoryMB)
		j.divide(app.Count)
		j.work = 0
	}
}
