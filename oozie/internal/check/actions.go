package check

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/finding"
	"github.com/yarndoc/yarndoc/internal/rules"
	"github.com/yarndoc/yarndoc/internal/source"
	"github.com/yarndoc/yarndoc/oozie/internal/el"
	"github.com/yarndoc/yarndoc/oozie/internal/job"
	"github.com/yarndoc/yarndoc/oozie/internal/release"
	"github.com/yarndoc/yarndoc/oozie/internal/tree"
)

func isLiteral(text string) bool { return !strings.Contains(text, "${") }

// action checks what Oozie reads only when it starts an action.
func (c *checker) action(e, body *source.Element) {
	for _, name := range [...]string{"retry-max", "retry-interval"} {
		if a := e.Attribute(name); a != nil && a.Value != "" && isLiteral(a.Value) {
			if _, err := strconv.ParseInt(a.Value, 10, 32); err != nil {
				c.report(rules.ActionFails, a.ValueOrigin(), "%s is %q, not a whole number, so the workflow fails when it comes here (E0700)", name, a.Value)
			}
		}
	}
	c.passwordsIn(e, body)
	if !job.Types[body.Name] {
		return
	}
	c.forbiddenKeys(body.Child("configuration"))
	c.forbiddenKeys(c.global.Child("configuration"))
	c.credentials(e.Attribute("cred"))
	for _, v := range body.All("env-var") {
		if _, value, _ := strings.Cut(job.Text(v), "="); isLiteral(v.Text) && strings.Trim(value, "=") == "" {
			c.report(rules.ActionFails, v.TextOrigin(), "an <env-var> must be NAME=value, or the workflow fails when it comes here (JA010)")
		}
	}
	if command := body.Child("command"); command != nil && quotedSpace.MatchString(command.Text) &&
		!strings.EqualFold(c.server("oozie.action.sqoop.shellsplitter", ""), "true") && !strings.Contains(c.file.Doc.Text, "shellsplitter") {
		c.report(rules.ActionFails, command.TextOrigin(),
			"Oozie splits <command> at every space, even between quotes; give each argument an <arg> of its own").Severity = finding.Warning
	}
}

var quotedSpace = regexp.MustCompile(`\s(?:'[^'\s]*\s[^']*'|"[^"\s]*\s[^"]*")`)

func (c *checker) forbiddenKeys(configuration *source.Element) {
	if configuration == nil || c.keysSeen == configuration {
		return
	}
	if configuration.Parent.Name == "global" {
		c.keysSeen = configuration
	}
	forbidden := []string{"user.name", "mapreduce.job.user.name", "fs.default.name", "fs.defaultFS", "yarn.resourcemanager.address"}
	if !release.JobTrackerKeysAllowed.In(c.version) {
		forbidden = append(forbidden, "mapred.job.tracker", "mapreduce.jobtracker.address")
	}
	for _, p := range configuration.Children {
		if name := job.Text(p.Child("name")); slices.Contains(forbidden, name) && job.Text(p.Child("value")) != "" {
			c.report(rules.ActionFails, p.Child("name").TextOrigin(), "an action may not set %s, so the workflow fails when it comes to one (JA010)", name)
		}
	}
}

func (c *checker) credentials(cred *source.Attr) {
	if cred == nil || cred.Value == "" || !isLiteral(cred.Value) {
		return
	}
	block := c.root.Child("credentials")
	declared := func(name string) bool {
		return slices.ContainsFunc(block.All("credential"), func(e *source.Element) bool {
			return strings.EqualFold(e.Attr("name"), name) || !isLiteral(e.Attr("name"))
		})
	}
	for name := range strings.SplitSeq(strings.TrimRight(cred.Value, ","), ",") {
		if declared(name) {
			continue
		}
		if block == nil {
			c.report(rules.ActionFails, cred.ValueOrigin(), "cred does nothing, as the workflow has no <credentials>").Severity = finding.Warning
			return
		}
		f := c.report(rules.ActionFails, cred.ValueOrigin(), "no credential is named %q, so the action fails (JA021)", name)
		assume(f, "credentials are not skipped with oozie.credentials.skip")
		if trimmed := strings.TrimSpace(name); declared(trimmed) {
			offer(f, "Remove the space", finding.ReplaceText(cred.ValueOrigin(), name, trimmed))
		}
	}
}

var (
	passwordKey   = regexp.MustCompile(`(?i)(^|[._-]|[a-z])(password|passwd|secret[._-]?(access[._-]?)?key)$`)
	passwordValue = regexp.MustCompile(`(?i)(?:(?:^|\s)--password\s+|[;?&]password=)([^\s;&]+)`)
)

func isPassword(value string) bool {
	value = strings.ToLower(el.Trim(value))
	return isLiteral(value) && el.Known(value) && !slices.Contains([]string{"", "true", "false", "none"}, value) && !strings.Contains(value, "{{")
}

// passwordsIn reports at the action, so that no output quotes the password's line.
func (c *checker) passwordsIn(e, body *source.Element) {
	previous := ""
	for _, part := range body.Children {
		text, exposed := job.Text(part), false
		switch part.Name {
		case "password":
			exposed = isPassword(text)
		case "configuration":
			exposed = slices.ContainsFunc(part.Children, func(p *source.Element) bool {
				return isPasswordKey(job.Text(p.Child("name"))) && isPassword(job.Text(p.Child("value")))
			})
		case "arg", "argument", "command", "jdbc-url":
			if exposed = previous == "--password" && isPassword(text); strings.Contains(text, "assword") {
				m := passwordValue.FindStringSubmatch(text)
				exposed = m != nil && isPassword(m[1])
			}
		}
		if previous = text; exposed {
			c.report(rules.PasswordInClear, e.Origin(), "%s has a password in clear, in its <%s> on line %d", e.Attr("name"), part.Name, part.Origin().Line)
		}
	}
}

func isPasswordKey(key string) bool {
	return len(key) >= len("passwd") && strings.ContainsAny(key[len(key)-1:], "dDyY") && passwordKey.MatchString(key)
}

func (c *checker) clearPasswords(props job.Properties) {
	var found []job.Setting
	for key, s := range props {
		if s.Origin.File != "" && isPasswordKey(key) && isPassword(s.Value) {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b job.Setting) int { return a.Origin.Line - b.Origin.Line })
	for _, s := range found {
		c.report(rules.PasswordInClear, s.KeyOrigin, "%s is a password in clear", s.Key)
	}
}

// tools are the actions whose classes come from Oozie's share library.
var tools = []string{"hive", "hive2", "pig", "sqoop", "spark", "distcp", "git"}

// references checks the files that a job's actions name.
func (c *checker) references(j *job.Job, actions []*source.Element) {
	for _, gap := range j.Unfound {
		if gap.Reason == job.Recursive {
			c.report(rules.RecursiveWorkflow, gap.Origin, "this starts %s again while it runs; Oozie fails the 50th level (SUBWF001)", gap.Name)
		} else if gap.Absent {
			c.report(rules.MissingFile, gap.Origin, "the %s %s is not in the tree", gap.Kind, gap.Name)
		}
	}
	var tool *source.Element
	for _, body := range actions {
		if !j.Reaches(body.Parent) {
			continue
		}
		if tool == nil && slices.Contains(tools, body.Name) {
			tool = body
		}
		for _, part := range body.Children {
			if part.Name != "script" && part.Name != "file" {
				continue
			}
			name, _, _ := strings.Cut(j.Eval(part.Text), "#")
			// Jars are the build's to supply.
			if local, own := tree.Local(name, c.file); own && filepath.Ext(name) != ".jar" && !strings.Contains(name, ",") && !c.set.Tree.Exists(local) && !shipped(body, part, name) {
				c.report(rules.MissingFile, part.TextOrigin(), "the %s %s is not in the tree", part.Name, el.Show(name))
			}
		}
	}
	if tool != nil && j.Caller == nil && j.Submitter != nil {
		c.shareLibrary(j, tool)
	}
}

// shipped reports whether a <script> is one that a <file> of its action brings.
func shipped(body, part *source.Element, name string) bool {
	return part.Name == "script" && slices.ContainsFunc(body.All("file"), func(e *source.Element) bool { return strings.HasSuffix(job.Text(e), name) })
}

func (c *checker) shareLibrary(j *job.Job, tool *source.Element) {
	// Without its application path the file is only a part of the submission.
	if _, whole := j.Scope.Own()[job.PathKeys[tree.Workflow]]; !whole || c.server("oozie.use.system.libpath", "") == "true" {
		return
	}
	use, _ := j.Scope.Get("oozie.use.system.libpath")
	if _, own := j.Scope.Get("oozie.libpath"); own || strings.EqualFold(use, "true") || !el.Known(use) ||
		c.set.Tree.Exists(filepath.Join(c.file.Dir(), "lib")) || strings.Contains(c.file.Doc.Text, "libpath") {
		return
	}
	c.report(rules.MissingShareLibrary, tool.Origin(),
		"this %s action gets no jars: %s does not set oozie.use.system.libpath=true", tool.Name, filepath.Base(j.Submitter.Path))
}

// missingFilesShown is how many missing files get a finding each. More than
// that show a build that supplies them, which is one cause.
const missingFilesShown = 5

func foldMissingFiles(all []finding.Finding) []finding.Finding {
	var missing, rest []finding.Finding
	for _, f := range all {
		if f.Rule == rules.MissingFile.ID {
			missing = append(missing, f)
		} else {
			rest = append(rest, f)
		}
	}
	if len(missing) <= missingFilesShown {
		return all
	}
	first := missing[0]
	first.Notes = []string{fmt.Sprintf("%d more references lead nowhere in the tree. If a build supplies the files, lint its output.", len(missing)-1)}
	for _, f := range missing[1:] {
		first.Related = append(first.Related, finding.Origin{Source: finding.FromFile, File: f.File, Line: f.Line, Column: f.Column})
	}
	return append(rest, first)
}
