package story

import (
	"fmt"
	"time"

	"github.com/yarndoc/yarndoc/internal/words"
)

// Span gives "52 s", "3 min 2 s" or "1 h 25 min".
func Span(d time.Duration) string {
	s := int64(d.Round(time.Second) / time.Second)
	switch {
	case s < 120:
		return fmt.Sprintf("%d s", s)
	case s < 3600:
		return fmt.Sprintf("%d min %d s", s/60, s%60)
	}
	return fmt.Sprintf("%d h %d min", s/3600, s%3600/60)
}

// ContainerTime gives "47 container-seconds" or "141.7 container-hours".
func ContainerTime(d time.Duration) string {
	if d < 6*time.Minute {
		return fmt.Sprintf("%.0f container-seconds", d.Seconds())
	}
	return fmt.Sprintf("%.1f container-hours", d.Hours())
}

// Cost gives "2 finished maps and 1 running task".
func Cost(revoked, killed int) string {
	var parts []string
	if revoked > 0 {
		parts = append(parts, words.Count(revoked, "finished map"))
	}
	if killed > 0 {
		parts = append(parts, words.Count(killed, "running task"))
	}
	return words.List(parts)
}
