package yarn

import "github.com/yarndoc/yarndoc/internal/releases"

// profile is what differs between releases in the code that all schedulers share.
type profile struct {
	// awaitsNodes says that a killed container keeps its room until its node reports the end.
	awaitsNodes bool
}

var history = releases.History[profile]{
	releases.Since(2, 8, 0, func(p *profile) { p.awaitsNodes = true }),
}
