// Package judge compares lint's errors with real Oozie's verdicts, on mutants
// of made-up apps and on the corpus.
package judge

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Versions are the releases of Oozie that judge.
var Versions = []string{"5.2.1", "4.3.1"}

// Verdict is what Oozie makes of one definition.
type Verdict struct {
	// Outcome is "accept", "reject" or "timeout".
	Outcome, Code, Message string
	// FailsWhenRun is true if Oozie accepts a workflow and then cannot evaluate its EL in a dry run.
	FailsWhenRun bool
}

// Ask submits definitions to a real Oozie. After a path may come name=value
// pairs, parted by tabs. root is the repository's top folder.
func Ask(ctx context.Context, root, version string, paths []string) ([]Verdict, error) {
	var in strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&in, "%s\n%s\tjudge.dryrun=true\n", path, path)
	}
	cmd := exec.CommandContext(ctx, filepath.Join(root, "fixtures", "lab", "judge", "run"), version)
	cmd.Stdin, cmd.Stderr = strings.NewReader(in.String()), os.Stderr
	out, err := cmd.Output()
	lines := strings.Split(string(bytes.TrimSuffix(out, []byte("\n"))), "\n")
	if err != nil || len(lines) != 2*len(paths) {
		return nil, fmt.Errorf("the judge of Oozie %s gave %d lines for %d files: %w", version, len(lines), len(paths), err)
	}
	verdicts := make([]Verdict, len(paths))
	for i := range verdicts {
		v, dry := parse(lines[2*i]), parse(lines[2*i+1])
		// The dry run reads every file as a workflow, so only its failure in EL says anything.
		if v.Outcome == "accept" && dry.Code == "E0803" {
			v.FailsWhenRun, v.Message = true, dry.Message
		}
		verdicts[i] = v
	}
	return verdicts, nil
}

func parse(line string) Verdict {
	fields := append(strings.SplitN(line, "\t", 4), "", "", "")
	v := Verdict{Outcome: fields[1], Code: fields[2], Message: fields[3]}
	// Properties that Oozie cannot resolve fail before the submit command does.
	if v.Outcome == "error" {
		v.Outcome = "reject"
	}
	return v
}
