package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/secret"
	"github.com/yarndoc/yarndoc/internal/tree"
)

// details gives a finding as plain lines, less its place and its source line.
func details(f finding.Finding) string {
	lines := []string{f.Message}
	for _, fact := range f.Facts {
		line := fact.Label + ": " + fact.Value
		if origin := fact.Origin.String(); origin != "" {
			line += " (" + origin + ")"
		}
		lines = append(lines, line)
	}
	lines = append(lines, f.Notes...)
	var places []string
	for _, at := range f.Related {
		places = append(places, at.String())
	}
	if len(places) > 0 {
		lines = append(lines, "Also at "+List(places, shownPlaces))
	}
	for _, fix := range f.Fixes {
		line := "Fix: " + fix.Summary
		if fix.Result != "" {
			line += " (" + fix.Result + ")"
		}
		lines = append(lines, line)
	}
	for i := range lines {
		lines[i] = Clean(lines[i])
	}
	return strings.Join(lines, "\n")
}

// repoPath gives a path as CI systems want it: with slashes, and relative to
// the working directory if it lies there.
func repoPath(path string) string {
	if rel, ok := tree.Under(".", path); ok {
		path = rel
	}
	return filepath.ToSlash(path)
}

// fingerprints tell findings apart, and do not change when lines move.
func fingerprints(findings []finding.Finding) []string {
	out, seen := make([]string, len(findings)), map[string]int{}
	for i, f := range findings {
		key := fmt.Sprintf("%q %q %q", f.Rule, repoPath(f.File), f.Message)
		seen[key]++
		out[i] = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, key, seen[key])))[:32]
	}
	return out
}

var (
	githubData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	githubLevels   = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Info: "notice"}
)

// github writes the workflow commands that GitHub Actions shows as annotations.
func github(w io.Writer, r Report, _ Options) error {
	var b strings.Builder
	for _, f := range secret.MaskFindings(r.Findings) {
		fmt.Fprintf(&b, "::%s ", githubLevels[f.Severity])
		if f.File != "" {
			fmt.Fprintf(&b, "file=%s,", githubProperty.Replace(Clean(repoPath(f.File))))
		}
		if f.Line > 0 {
			fmt.Fprintf(&b, "line=%d,col=%d,", f.Line, max(f.Column, 1))
		}
		fmt.Fprintf(&b, "title=%s::%s\n", githubProperty.Replace(f.Rule), githubData.Replace(details(f)))
	}
	_, err := io.WriteString(w, b.String())
	return err
}

var gitlabLevels = map[finding.Severity]string{finding.Error: "critical", finding.Warning: "minor", finding.Info: "info"}

// gitlab writes a Code Quality report.
func gitlab(w io.Writer, r Report, _ Options) error {
	findings := secret.MaskFindings(r.Findings)
	issues := make([]object, len(findings))
	for i, id := range fingerprints(findings) {
		f := findings[i]
		issues[i] = object{
			"type": "issue", "check_name": f.Rule, "description": Clean(f.Message),
			"severity": gitlabLevels[f.Severity], "fingerprint": id,
			"location": object{"path": repoPath(cmp.Or(f.File, r.Anchor, ".")), "lines": object{"begin": max(f.Line, 1)}},
		}
	}
	return writeJSON(w, issues)
}

type object = map[string]any

type (
	junitCounts struct {
		Name     string `xml:"name,attr"`
		Tests    int    `xml:"tests,attr"`
		Failures int    `xml:"failures,attr"`
	}
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		junitCounts
		Errors int         `xml:"errors,attr"`
		Cases  []junitCase `xml:"testcase"`
	}
	junitCase struct {
		Name    string        `xml:"name,attr"`
		Class   string        `xml:"classname,attr"`
		File    string        `xml:"file,attr,omitempty"`
		Line    int           `xml:"line,attr,omitempty"`
		Failure *junitFailure `xml:"failure"`
		Out     string        `xml:"system-out,omitempty"`
	}
	junitFailure struct {
		Type    string `xml:"type,attr"`
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

// junit writes a test for each finding, which fails if the finding fails the
// command. With no finding there is one that passes, as some servers want one.
func junit(w io.Writer, r Report, _ Options) error {
	suite := junitSuite{junitCounts: junitCounts{Name: "yarndoc"}}
	for _, f := range secret.MaskFindings(r.Findings) {
		c := junitCase{Name: f.Rule, Class: "yarndoc", Line: f.Line}
		if f.File != "" {
			c.File = Clean(repoPath(f.File))
			c.Name, c.Class = f.Rule+" at "+place(f), c.File
		}
		if f.Severity.AtLeast(cmp.Or(r.FailOn, finding.Error)) {
			c.Failure = &junitFailure{string(f.Severity), Clean(f.Message), details(f)}
			suite.Failures++
		} else {
			c.Out = string(f.Severity) + ": " + details(f)
		}
		suite.Cases = append(suite.Cases, c)
	}
	if len(suite.Cases) == 0 {
		suite.Cases = []junitCase{{Name: "no findings", Class: "yarndoc"}}
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}
