// Package memkill explains the containers that a NodeManager killed for memory,
// from its own words. An exit code alone is never taken for such a kill: 137
// and 143 say only that a process got a signal.
package memkill

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/yarndoc/yarndoc/internal/config/jvm"
	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// Kill is one container's death. Sizes are in MB.
type Kill struct {
	Container string
	// Virtual is true if it was the virtual limit that was passed.
	Virtual bool
	// The virtual figures are 0 where only Spark's summary is at hand.
	Physical, PhysicalLimit, VirtualUsed, VirtualLimit int64
	Processes                                          []Process
	role                                               *role
	// flinkOverhead is what Flink had set aside for the JVM itself, or 0.
	flinkOverhead int64
}

// Process is a row of the NodeManager's dump. Its command line, which may hold
// secrets, is not kept.
type Process struct {
	Name string
	// Program is a JVM's main class, or an interpreter's script or module, if that is known.
	Program           string
	Resident, Virtual int64
	Options           jvm.Options
	// own is true of the JVM that the container was started for.
	own bool
}

const amount = `([\d.,]+)\s*([KMGT]?)i?B`

var (
	header = lazyregexp.New(`(?i)(?:containerID=(container_\w+)\]\s+is\s+running\s+(?:\d+B\s+)?beyond\s+(?:the\s+)?'?(physical|virtual)'?` +
		`|killed\s+by\s+YARN\s+for\s+exceeding(?:\s+(physical|virtual))?)\s+memory\s+limits?\.`)
	usage = lazyregexp.New(amount + `\s+of\s+` + amount + `\s+(physical|virtual)\s+memory\s+used`)
	row   = lazyregexp.New(`^\s*\d+ \d+ \d+ \d+ \((.{1,32}?)\) \d+ \d+ (\d+) (\d+) ?(.*)`)
)

// maxUsageGap is how far after its header a kill's figures may stand.
const maxUsageGap = 250

// maxKills bounds the reports that are read of one text.
const maxKills = 2000

// Parse finds the kills in diagnostics or in a log, one for each container.
func Parse(text string) []Kill {
	var kills []Kill
	places := header.FindAllStringSubmatchIndex(text, maxKills)
	for i, at := range places {
		group := func(n int) string { return text[max(at[2*n], 0):max(at[2*n+1], 0)] }
		body := text[at[1]:]
		if i+1 < len(places) {
			body = text[at[1]:places[i+1][0]]
		}
		k := Kill{Container: group(1), Virtual: strings.EqualFold(group(2)+group(3), "virtual")}
		figures := usage.FindAllStringSubmatch(body[:min(len(body), maxUsageGap)], 2)
		for _, m := range figures {
			if m[5] == "physical" {
				k.Physical, k.PhysicalLimit = megabytes(m[1], m[2]), megabytes(m[3], m[4])
			} else {
				k.VirtualUsed, k.VirtualLimit = megabytes(m[1], m[2]), megabytes(m[3], m[4])
			}
		}
		if k.Container == "" {
			// Spark repeats only the figure that passed its limit.
			k.role, k.Virtual = &sparkExecutor, k.Virtual || len(figures) == 1 && k.VirtualLimit > 0
		}
		k.readDump(body)
		kills = append(kills, k)
	}
	return Merge(nil, kills)
}

// Merge adds more kills. Of two reports on one container it keeps the fuller.
func Merge(kills, more []Kill) []Kill {
	if len(more) == 0 {
		return kills
	}
	places := map[string]int{}
	for i, k := range slices.Backward(kills) {
		places[k.Container] = i
	}
	for _, k := range more {
		if same, known := places[k.Container]; !known || k.Container == "" {
			places[k.Container], kills = len(kills), append(kills, k)
		} else if len(k.Processes) > len(kills[same].Processes) {
			kills[same] = k
		}
	}
	return kills
}

func megabytes(number, unit string) int64 {
	// Some locales write a decimal comma.
	n, _ := strconv.ParseFloat(strings.ReplaceAll(number, ",", "."), 64)
	scale := float64(words.BytesIn(unit)) / (1 << 20)
	return int64(min(math.Round(n*scale), 1<<40))
}

var (
	// Options that take the next word as their value.
	pathOptions = []string{"-cp", "-classpath", "--class-path", "--add-opens", "--add-exports", "--add-modules"}
	className   = lazyregexp.New(`^([a-z]\w*\.)*[A-Z][\w$]*$`)
	scriptName  = lazyregexp.New(`^[\w.-]{1,80}$`)
)

// programOf takes only the first word that is no option, as those after it are
// the program's arguments, which may be secret.
func programOf(p Process, command string) string {
	args := strings.Fields(command)
	for i := 1; i < len(args); i++ {
		arg, before := args[i], args[i-1]
		// The value of -XX:OnOutOfMemoryError=kill %p has a space in it.
		if strings.HasPrefix(arg, "-") || slices.Contains(pathOptions, before) || strings.HasPrefix(arg, "%p") {
			continue
		}
		isClass := p.Name == "java" && className.MatchString(arg) && (strings.Contains(arg, ".") || !strings.Contains(before, "="))
		isFile := strings.HasSuffix(arg, ".py") || before == "-jar" || before == "-m"
		if name := path.Base(arg); isClass || isFile && scriptName.MatchString(name) {
			return name
		}
		break
	}
	return ""
}

// readDump takes the rows after a header. A paste may have lost its line ends,
// and JSON escapes them, so rows are found by their "|-".
func (k *Kill) readDump(body string) {
	_, dump, ok := strings.Cut(body, "FULL_CMD_LINE")
	if !ok {
		return
	}
	var pages []float64
	total := 0.0
	for _, text := range strings.Split(strings.ReplaceAll(dump, `\n`, "\n"), "|-")[1:] {
		m := row.FindStringSubmatch(text)
		if m == nil {
			break
		}
		virtual, _ := strconv.ParseFloat(m[2], 64)
		n, _ := strconv.ParseFloat(m[3], 64)
		p := Process{Name: m[1], Virtual: int64(min(virtual/(1<<20), 1<<40))}
		if p.Name == "java" {
			p.Options, p.own = jvm.Parse(m[4]), roleOf(m[4]) != nil
		}
		p.Program = programOf(p, m[4])
		if k.role == nil {
			k.role = roleOf(m[4])
		}
		if k.role != nil {
			k.flinkOverhead = max(k.flinkOverhead, k.role.overheadIn(m[4]))
		}
		k.Processes, pages, total = append(k.Processes, p), append(pages, n), total+n
	}
	// The dump counts pages, which are 64 KB on some ARM and POWER kernels.
	pageKB := 4.0
	if total*4/1024*8 < float64(k.Physical) && total*64/1024 < 2*float64(k.Physical) {
		pageKB = 64
	}
	for i, n := range pages {
		k.Processes[i].Resident = int64(min(math.Round(n*pageKB/1024), 1<<40))
	}
}
