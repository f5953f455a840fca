package words

import "fmt"

// Seconds gives a length of time in its two largest units: "45s", "4m10s",
// "2h05m", "3d04h".
func Seconds(s int) string {
	const minute, hour, day = 60, 3600, 86400
	switch {
	case s < 0:
		return "-" + Seconds(-s)
	case s < minute:
		return fmt.Sprintf("%ds", s)
	case s < hour:
		return fmt.Sprintf("%dm%02ds", s/minute, s%minute)
	case s < 2*day:
		return fmt.Sprintf("%dh%02dm", s/hour, s%hour/minute)
	}
	return fmt.Sprintf("%dd%02dh", s/day, s%day/hour)
}
