package words

import (
	"al.essio.dev/pkg/shellescape"
)

// Command joins arguments into a line that a POSIX shell reads back as they are.
func Command(args ...string) string { return shellescape.QuoteCommand(args) }
