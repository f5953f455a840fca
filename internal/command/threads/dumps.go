package threads

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/internal/input/unpack"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
	"github.com/yarndoc/yarndoc/internal/text/secret"
)

// maxDump is ten times the native stacks of 8,000 threads.
const maxDump = 128 << 20

// maxThreads bounds the threads of one dump or capture.
const maxThreads = 250_000

var (
	javaThread = lazyregexp.New(`^"(.*)" .*\bnid=(0x[0-9a-f]+|\d+)`)
	// gdb and pstack write "Thread 2 (Thread 0x7f… (LWP 12) "name"):", and eu-stack "TID 12:".
	nativeThread = lazyregexp.New(`^(?:Thread \d+ \(.*LWP (\d+)\)?(?: "(.*)")?.*|TID (\d+)):`)
	frame        = lazyregexp.New(`^#\d+\s+(?:0x([0-9a-f]+)\s*)?(?:in )?([^\s(]*)(?:.*(?: from |- )(/\S+))?`)
)

type stackFrame struct {
	address         uint64
	symbol, library string
}

// Dumps gathers the output of jstack, ps -efL, pstack, gdb, eu-stack and
// /proc/PID/maps, in any mix, or a saved capture.
type Dumps struct {
	saved *Capture
	// java has names by thread id, and native frames, the innermost first.
	java, names map[int]string
	native      map[int][]stackFrame
	current     int
	space       addressSpace
	// listed has ps's thread ids by process, and columns that of its header.
	listed   map[int][]int
	commands map[int]string
	columns  []string
}

// Add reads one file.
func (d *Dumps) Add(name string, r io.Reader) error {
	data, err := unpack.ReadAll(r, maxDump)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && bytes.Count(data, []byte("{")) > maxThreads:
		return tooManyThreads(name)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		return d.addSaved(name, data)
	case d.java == nil:
		d.java, d.names, d.native, d.listed, d.commands = map[int]string{}, map[int]string{}, map[int][]stackFrame{}, map[int][]int{}, map[int]string{}
	}
	known := false
	for line := range bytes.Lines(data) {
		line = bytes.TrimSpace(line)
		known = d.space.add(line) || d.addLine(string(line)) || known
		if max(len(d.java), len(d.native), len(d.listed)) > maxThreads {
			return tooManyThreads(name)
		}
	}
	if !known {
		return fmt.Errorf("%s is no capture, and no output of jstack, ps -efL, pstack, gdb, eu-stack or /proc/PID/maps", name)
	}
	return nil
}

func tooManyThreads(name string) error {
	return fmt.Errorf("%s: more than the limit of %d threads", name, maxThreads)
}

func (d *Dumps) addSaved(name string, data []byte) error {
	var c Capture
	switch err := json.Unmarshal(data, &c); {
	case err != nil:
		return fmt.Errorf("%s: not a whole capture: %w", name, err)
	case c.Version < 1:
		return fmt.Errorf("%s: not a capture; make one with `yarndoc threads PID --save FILE`", name)
	case c.Version > formatVersion:
		return fmt.Errorf("%s: a capture of version %d needs a newer yarndoc", name, c.Version)
	}
	d.saved = &c
	return nil
}

func (d *Dumps) addLine(line string) bool {
	if m := javaThread.FindStringSubmatch(line); m != nil {
		id, _ := strconv.ParseInt(m[2], 0, 32)
		d.java[int(id)] = m[1]
		return true
	}
	if m := nativeThread.FindStringSubmatch(line); m != nil {
		d.current, _ = strconv.Atoi(m[1] + m[3])
		d.native[d.current], d.names[d.current] = nil, m[2]
		return true
	}
	if m := frame.FindStringSubmatch(line); m != nil && d.current != 0 {
		address, _ := strconv.ParseUint(m[1], 16, 64)
		d.native[d.current] = append(d.native[d.current], stackFrame{address, m[2], m[3]})
		return true
	}
	return d.addListing(strings.Fields(line))
}

// psRow is a row of `ps -efL`, whose header grep has often removed.
var psRow = lazyregexp.New(`^\S+ \d+ \d+ \d+ \d+ \d+ \S+ \S+ [\d:-]+ `)

func (d *Dumps) addListing(fields []string) bool {
	if slices.Contains(fields, "PID") && (slices.Contains(fields, "LWP") || slices.Contains(fields, "SPID") || slices.Contains(fields, "TID")) {
		d.columns = fields
		return true
	}
	columns := d.columns
	if columns == nil && psRow.MatchString(strings.Join(fields, " ")) {
		columns = []string{"UID", "PID", "PPID", "LWP", "C", "NLWP", "STIME", "TTY", "TIME", "CMD"}
	}
	if columns == nil || len(fields) < len(columns) {
		return false
	}
	pid, err := strconv.Atoi(fields[slices.Index(columns, "PID")])
	id, failed := strconv.Atoi(fields[slices.IndexFunc(columns, func(c string) bool { return c == "LWP" || c == "SPID" || c == "TID" })])
	if err != nil || failed != nil {
		return false
	}
	d.listed[pid] = append(d.listed[pid], id)
	if len(d.listed[pid]) == 1 {
		d.commands[pid] = strings.Join(fields[len(columns)-1:], " ")
	}
	return true
}

// Capture puts together what the files show.
func (d *Dumps) Capture() (*Capture, error) {
	slices.SortFunc(d.space, func(a, b mapping) int { return cmp.Compare(a.start, b.start) })
	if d.saved != nil {
		d.Refine(d.saved)
		return d.saved, nil
	}
	c := &Capture{Version: formatVersion, Libraries: d.space.libraries(), IsJVM: len(d.java) > 0}
	// Of the processes that ps lists, the one meant has the dumps' threads, or else the most.
	score := func(pid int) int {
		if slices.ContainsFunc(d.listed[pid], func(id int) bool { _, ok := d.native[id]; return ok || d.java[id] != "" }) {
			return 1<<30 + len(d.listed[pid])
		}
		return len(d.listed[pid])
	}
	best := score(0)
	for _, pid := range slices.Sorted(maps.Keys(d.listed)) {
		if s := score(pid); s > best {
			c.PID, best = pid, s
		}
	}
	if c.PID != 0 && len(d.java)+len(d.native) > 0 && best < 1<<30 {
		return nil, errors.New("the output of ps has none of the dumps' threads: they are of other processes, or one was taken inside a container and one outside")
	}
	if command := d.commands[c.PID]; command != "" {
		program, _, _ := strings.Cut(command, " ")
		c.Program = path.Base(program)
		c.readCommand(command, nil)
	}
	ids := slices.AppendSeq(slices.Clone(d.listed[c.PID]), maps.Keys(d.native))
	if len(ids) == 0 {
		ids, c.Unlisted = slices.Collect(maps.Keys(d.java)), true
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		c.Threads = append(c.Threads, Thread{ID: id})
	}
	c.noteJVM()
	c.Stacks, c.Memory.HeapMax = d.space.countStacks(c.javaStack()), c.Options.HeapMB()*kb
	d.space.divide(&c.Memory, nil, c.javaStack(), 0)
	d.Refine(c)
	switch {
	case c.Unlisted && len(d.space) == 0:
		c.gap("jstack lists only the JVM's own threads; add the output of `ps -efL` to count the rest")
	case len(d.native) == 0:
		c.gap("only native stacks show which library started a thread; add the output of `pstack PID` and /proc/PID/maps")
	}
	return c, nil
}

// Refine adds to a capture what thread dumps and native stacks show.
func (d *Dumps) Refine(c *Capture) {
	for i := range c.Threads {
		t := &c.Threads[i]
		name := d.java[cmp.Or(t.Inner, t.ID)]
		t.Name = cmp.Or(t.Name, secret.Mask(d.names[t.ID]))
		switch library := d.owner(d.native[t.ID]); {
		case name != "":
			t.Name, t.Library, t.Basis = secret.Mask(name), string(JVM), ByDump
		case t.Basis == ByStart:
		case library != "":
			t.Library, t.Basis = library, ByFrames
		case t.ID == c.PID && c.IsJVM:
			t.Library, t.Basis = string(JVM), ByDump
		case len(d.java) > 0 && t.Library == "":
			t.Library, t.Basis = string(Native), ByDump
		}
		c.IsJVM = c.IsJVM || runtimeOf(t.Library) == JVM
	}
}

// owner is the outermost frame that is not plumbing.
func (d *Dumps) owner(frames []stackFrame) string {
	for _, f := range slices.Backward(frames) {
		if library := cmp.Or(d.space.code(f.address), f.library); library != "" && !isPlumbing(library) {
			return library
		}
		for _, p := range profiles {
			if p.symbol != nil && p.symbol.MatchString(f.symbol) {
				return string(p.runtime)
			}
		}
	}
	return ""
}
