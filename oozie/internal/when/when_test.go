package when

import (
	"testing"
	"time"
)

func FuzzParse(f *testing.F) {
	for _, text := range []string{"0/5 22-2 L-2W jan-mar ?", "*/15 * * * MON#2", "2030-01-31T23:59+0800", "Europe/Berlin"} {
		f.Add(text)
	}
	from := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := ParseCron(text, false); err == nil {
			if next, fires := c.Next(from); fires && next.Before(from) {
				t.Errorf("%q fires at %v, before %v", text, next, from)
			}
		}
		if date, err := ParseDate(text, "UTC"); err == nil && date.Location() != time.UTC {
			t.Errorf("%q is not in UTC", text)
		}
		Zone(text)
	})
}
