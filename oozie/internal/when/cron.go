package when

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// Cron is a frequency in Quartz's syntax, without seconds. Sunday is day 1.
type Cron struct {
	minutes, hours, days, months, weekdays field
}

// field is the values that one field allows.
type field struct {
	values uint64
	// open is true for "*" and "?", and unset for "?" alone.
	open, unset bool
	// last is L; offset the n of L-n; nearest is W; nth the n of #n.
	last, nearest bool
	offset, nth   int
}

type fieldKind struct {
	name                 string
	least, most, maxStep int
	names                []string
}

var (
	minuteField  = &fieldKind{"minute", 0, 59, 59, nil}
	hourField    = &fieldKind{"hour", 0, 23, 23, nil}
	dayField     = &fieldKind{"day of the month", 1, 31, 31, nil}
	monthField   = &fieldKind{"month", 1, 12, 12, strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")}
	weekdayField = &fieldKind{"day of the week", 1, 7, 7, strings.Fields("SUN MON TUE WED THU FRI SAT")}
)

// ParseCron reads five fields as Oozie and Quartz do, which pass over some
// stray characters. strictSteps is for Oozie 5's Quartz, which bounds the step of n/step.
func ParseCron(text string, strictSteps bool) (*Cron, error) {
	parts := strings.Split(strings.ToUpper(text), " ")
	if len(parts) != 5 || slices.Contains(parts, "") {
		return nil, errors.New("it is neither a whole number nor five cron fields parted by single spaces")
	}
	c := &Cron{}
	kinds := []*fieldKind{minuteField, hourField, dayField, monthField, weekdayField}
	for i, f := range []*field{&c.minutes, &c.hours, &c.days, &c.months, &c.weekdays} {
		if err := f.parse(parts[i], kinds[i], strictSteps); err != nil {
			return nil, fmt.Errorf("its %s, %q, %w", kinds[i].name, parts[i], err)
		}
	}
	if c.days.unset && c.weekdays.unset {
		return nil, errors.New("only one of the two days may be ?")
	}
	return c, nil
}

var (
	errSyntax = errors.New("is not cron syntax")
	lastDay   = lazyregexp.New(`^L(?:-(\d*))?(W?)$`)
	numbered  = lazyregexp.New(`^(\d+)(?:-(\d+))?(?:/(\d+))?(.*)$`)
)

func (f *field) parse(text string, kind *fieldKind, strictSteps bool) error {
	isDay := kind == dayField || kind == weekdayField
	listsBesideLast := isDay && strings.Contains(text, "L") && strings.Contains(text, ",")
	if listsBesideLast || kind == weekdayField && strings.Count(text, "#") > 1 {
		return errors.New("cannot list other days beside L or #")
	}
	f.open = text == "*" || text == "?"
	for _, item := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		var err error
		switch first := item[0]; {
		case lastDay.MatchString(item):
			err = f.parseLast(item, kind)
		case first >= 'A' && first <= 'Z':
			err = f.parseNames(item, kind)
		case first == '?' && isDay && len(item) <= 2:
			f.unset = true
		case first == '*' || first == '/':
			err = f.parseEvery(item, kind)
		default:
			err = f.parseNumbers(item, kind, strictSteps)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *field) parseLast(item string, kind *fieldKind) error {
	m := lastDay.FindStringSubmatch(item)
	if kind == weekdayField {
		return f.add(kind, 7, 7, 1)
	}
	f.last, f.nearest = true, m[2] != ""
	f.offset, _ = strconv.Atoi(m[1])
	if kind == dayField && (f.offset > 30 || item == "L-") {
		return errors.New("may lie at most 30 days before the last")
	}
	return nil
}

func (f *field) parseNames(item string, kind *fieldKind) error {
	lookUp := func(s string) int { return slices.Index(kind.names, s[:min(3, len(s))]) + 1 }
	from, rest := lookUp(item), item[min(3, len(item)):]
	to := from
	switch {
	case strings.HasPrefix(rest, "-"):
		to = lookUp(rest[1:])
	case kind == weekdayField && from > 0:
		if err := f.parseWeekdaySuffix(rest); err != nil {
			return err
		}
	}
	if from == 0 || to == 0 {
		return errSyntax
	}
	return f.add(kind, from, to, 1)
}

func (f *field) parseWeekdaySuffix(suffix string) error {
	f.last = strings.HasPrefix(suffix, "L")
	if nth, ok := strings.CutPrefix(suffix, "#"); ok {
		f.nth, _ = strconv.Atoi(nth)
		if f.nth < 1 || f.nth > 5 {
			return errors.New("needs a number from 1 to 5 after #")
		}
	}
	return nil
}

func (f *field) parseEvery(item string, kind *fieldKind) error {
	step := 1
	if digits, ok := strings.CutPrefix(strings.TrimPrefix(item, "*"), "/"); ok {
		var err error
		step, err = strconv.Atoi(digits)
		if err != nil {
			return errSyntax
		}
	}
	if step > kind.maxStep {
		return fmt.Errorf("may step by at most %d", kind.maxStep)
	}
	return f.add(kind, kind.least, kind.most, max(step, 1))
}

func (f *field) parseNumbers(item string, kind *fieldKind, strictSteps bool) error {
	m := numbered.FindStringSubmatch(item)
	if m == nil {
		return errSyntax
	}
	from, _ := strconv.Atoi(m[1])
	to, _ := strconv.Atoi(m[2])
	step, _ := strconv.Atoi(m[3])
	switch rest := m[4]; {
	case m[3] == "" && strings.HasPrefix(rest, "/"), m[2]+m[3] == "" && strings.HasPrefix(rest, "-"), m[2] == "" && len(m[3]) == 1 && rest != "":
		return errSyntax
	case m[2] != "" && m[3] == "":
		return f.add(kind, from, to, 1)
	case m[2] != "" && step > 0:
		return f.add(kind, from, to, step)
	case strictSteps && step > kind.maxStep:
		return fmt.Errorf("may step by at most %d", kind.maxStep)
	case step > 0:
		return f.add(kind, from, kind.most, step)
	case rest == "" || m[3] != "" || !strings.ContainsAny(rest[:1], "LW#"):
	case rest[0] == 'W' && kind == dayField:
		f.nearest = true
	case rest[0] != 'W' && kind == weekdayField:
		if err := f.parseWeekdaySuffix(rest); err != nil {
			return err
		}
	default:
		return errSyntax
	}
	return f.add(kind, from, from, 1)
}

// add allows a range, which wraps round if it ends before it starts.
func (f *field) add(kind *fieldKind, from, to, step int) error {
	if from < kind.least || from > kind.most || to > kind.most {
		if kind == weekdayField {
			return errors.New("must be from 1 (Sunday) to 7")
		}
		return fmt.Errorf("must be from %d to %d", kind.least, kind.most)
	}
	size := kind.most - kind.least + 1
	if to < from {
		to += size
	}
	for v := from; v <= to; v += min(step, 2*size) {
		f.values |= 1 << (kind.least + (v-kind.least)%size)
	}
	return nil
}

func (f field) has(v int) bool { return f.values>>v&1 != 0 }

func lastOfMonth(day time.Time) int {
	return time.Date(day.Year(), day.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

func (c *Cron) onDayOfMonth(day time.Time) bool {
	f, last := c.days, lastOfMonth(day)
	is := func(d int) bool { return f.has(d) && !f.last || f.last && d == last-f.offset }
	d := day.Day()
	if !f.nearest {
		return is(d)
	}
	// W moves a weekend's day to the nearest weekday of the same month.
	switch day.Weekday() {
	case time.Saturday, time.Sunday:
		return false
	case time.Friday:
		forSaturday, forLastSunday := d < last && is(d+1), d+2 == last && is(last)
		return is(d) || forSaturday || forLastSunday
	case time.Monday:
		forSunday, forFirstSaturday := d > 1 && is(d-1), d == 3 && is(1)
		return is(d) || forSunday || forFirstSaturday
	default:
		return is(d)
	}
}

func (c *Cron) onDayOfWeek(day time.Time) bool {
	f := c.weekdays
	inLastWeek, week := day.Day()+7 > lastOfMonth(day), (day.Day()+6)/7
	rightWeek := (!f.last || inLastWeek) && (f.nth == 0 || week == f.nth)
	return f.has(int(day.Weekday())+1) && rightWeek
}

// firesOn joins the two days as Oozie does: either will do if both are given.
func (c *Cron) firesOn(day time.Time) bool {
	switch {
	case !c.months.has(int(day.Month())):
		return false
	case c.weekdays.unset || c.weekdays.open && !c.days.unset:
		return c.onDayOfMonth(day)
	case c.days.open || c.days.unset:
		return c.onDayOfWeek(day)
	}
	return c.onDayOfMonth(day) || c.onDayOfWeek(day)
}

// calendarCycle is the days after which dates and weekdays repeat, with room for a skipped leap year.
const calendarCycle = 40 * 366

// Next returns the first firing at or after a time, in that time's zone, which must be fixed.
func (c *Cron) Next(from time.Time) (time.Time, bool) {
	day := time.Date(from.Year(), from.Month(), from.Day(), 0, 0, 0, 0, from.Location())
	firstHour := int(from.Sub(day) / time.Hour)
	for range calendarCycle {
		for hour := firstHour; hour < 24 && c.firesOn(day); hour++ {
			for minute := 0; minute < 60 && c.hours.has(hour); minute++ {
				if t := day.Add(time.Duration(hour*60+minute) * time.Minute); c.minutes.has(minute) && !t.Before(from) {
					return t, true
				}
			}
		}
		day, firstHour = day.Add(24*time.Hour), 0
	}
	return time.Time{}, false
}
