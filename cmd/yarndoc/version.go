package main

import (
	"runtime"
	"runtime/debug"
	"strings"
)

// A release sets these with -ldflags "-X main.version=… -X main.commit=…".
var version, commit string

// versionText gives "v1.2.0 (commit 0123456789ab, go1.26.8 linux/amd64)".
func versionText() string {
	release, revision, modified := version, commit, ""
	if info, ok := debug.ReadBuildInfo(); ok {
		if release == "" && info.Main.Version != "(devel)" {
			release = info.Main.Version
		}
		for _, s := range info.Settings {
			switch {
			case s.Key == "vcs.revision" && revision == "":
				revision = s.Value[:min(12, len(s.Value))]
			case s.Key == "vcs.modified" && s.Value == "true":
				modified = " with local changes"
			}
		}
	}
	if release == "" || strings.HasPrefix(release, "v0.0.0-") {
		release = "development build"
	}
	if revision == "" {
		revision = "unknown"
	}
	return release + " (commit " + revision + modified + ", " + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH + ")"
}
