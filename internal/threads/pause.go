package threads

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const toolTimeout = 2 * time.Minute

// Pausing asks for the evidence that stops a process while it is taken.
type Pausing struct{ ThreadDump, NativeStacks bool }

// Add runs the tools, from PATH, and refines a capture with their output. A
// tool that fails leaves a gap.
func (p Pausing) Add(ctx context.Context, h Host, c *Capture) {
	pid := strconv.Itoa(c.PID)
	var d Dumps
	// The signal by which jstack attaches would end any other program.
	if p.ThreadDump && c.IsJVM {
		runFirst(ctx, c, &d, []string{"jstack", pid}, []string{"jcmd", pid, "Thread.print"})
		for i := range c.Threads {
			// In a PID namespace, the JVM knows its threads by other ids.
			_, ids, _ := strings.Cut(text(h.process(c.PID).dir, "task", strconv.Itoa(c.Threads[i].ID), "status"), "NSpid:")
			ids, _, _ = strings.Cut(ids, "\n")
			if fields := strings.Fields(ids); len(fields) > 1 {
				c.Threads[i].Inner, _ = strconv.Atoi(fields[len(fields)-1])
			}
		}
	}
	if p.NativeStacks {
		runFirst(ctx, c, &d, []string{"eu-stack", "-m", "-p", pid}, []string{"pstack", pid},
			[]string{"gdb", "-nx", "-batch", "-iex", "set auto-load off", "-iex", "set debuginfod enabled off", "-p", pid, "-ex", "thread apply all bt"})
		d.space, _ = h.process(c.PID).mappings()
	}
	d.Refine(c)
}

func runFirst(ctx context.Context, c *Capture, d *Dumps, commands ...[]string) {
	ctx, cancel := context.WithTimeout(ctx, toolTimeout)
	defer cancel()
	for _, command := range commands {
		tool, err := exec.LookPath(command[0])
		if err != nil {
			continue
		}
		// These tools fail if one thread cannot be unwound, and still print the rest.
		out, err := exec.CommandContext(ctx, tool, command[1:]...).CombinedOutput()
		if d.Add(tool, bytes.NewReader(out)) != nil {
			first, _, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
			c.gap("%s gave no stacks (%v): %s", filepath.Base(tool), err, fmt.Sprintf("%.200s", first))
		}
		return
	}
	c.gap("%s is not on PATH", commands[0][0])
}
