package failure

import (
	"strings"

	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
	"github.com/yarndoc/yarndoc/internal/text/words"
)

// weight is how far the line that brings an exception says that it ended the program.
type weight int

const (
	// routine exceptions are logged at WARN or below, and the program goes on.
	routine weight = iota
	// aftermath is what a program throws because it is already failing.
	aftermath
	logged
	fatal
)

// trace is an exception with those that caused it.
type trace struct {
	weight weight
	// chain has each one's type and message, the outermost first.
	chain []string
	// root is the innermost, and frame the place that threw it.
	root, frame string
}

const javaException = `\b(?:[a-z][\w]*\.)+[A-Z][\w$]*(?:Exception|Error|Throwable)`

var (
	// An exception is followed by its message or by nothing, unlike one that a sentence mentions.
	thrown = lazyregexp.New(javaException + `(?:\([\w.$]+\))?(?::\s|:?$|\(message:)`)
	// Python, and Hive's and Spark's shells, write the type with no package.
	thrownBare = lazyregexp.New(`^(?:FAILED: )?(?:\w+\.)*(?:[A-Z]\w*(?:Error|Exception)|Exception)(?::\s|$| \[Error | Line )`)
	// What the JVM's launcher and the shell say when a program cannot start.
	notStarted = lazyregexp.New(`^Error: (Could not find or load main class|Unable to initialize main class|Main method not found|JAVA_HOME)|` +
		`^Unrecognized (VM )?option|^Invalid (maximum|initial) heap size|^Could not reserve enough space|^Initial heap size set to a larger|` +
		`^Improperly specified VM option|^\S*(bash|sh): .*: (No such file or directory|command not found|bad substitution|Permission denied)$`)

	logLine = lazyregexp.New(`^[\d\s/:,.TZ+\[\]-]*(?:\[[^\]]*\] *|log4j:)?\[?(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|SEVERE|FATAL)\b`)
	// YARN's own lines end whatever a container had logged.
	yarnLine = lazyregexp.New(`^(Last \d+ bytes of |LogType:|Log Type:|End of LogType|Container: container_)|Container exited with a non-zero`)
	// The engines log their last word at any level.
	lastWord = lazyregexp.New(`User class threw exception|Exception in thread "(main|Driver)"|Final app status: FAILED|Error starting (MR|DAG)AppMaster|` +
		`Exception running child|Could not start cluster entrypoint|Fatal error occurred|Application failed unexpectedly|failed with state FAILED`)
	taskFailed = lazyregexp.New(`Lost task \d|Diagnostics report from|Status : FAILED|switched from (state )?\w+ to FAIL|[Dd]iagnostics[:=]`)
	// These say only that something else went wrong.
	secondHand = lazyregexp.New(`InterruptedException|ClosedByInterrupt|ClosedChannelException|SparkUserAppException|RejectedExecutionException|` +
		`Exception thrown in awaitResult|ExitCodeException|ContainerExecutionException|PrivilegedOperationException|Filesystem closed|` +
		`Application application_\w+ (finished with failed status|failed \d+ times)|Application has already ended|YarnDeploymentException`)

	javaFrame   = lazyregexp.New(`^at [\w$./<>@-]+ ?\(.*\)|^\.\.\. \d+ (more|common frames)`)
	pythonFrame = lazyregexp.New(`^File "[^"]*", line \d+`)
)

const (
	// maxLine bounds what is searched of one line; a query's plan may fill megabytes.
	maxLine = 8 << 10
	// maxChain bounds the causes that are kept of one trace.
	maxChain = 32
	// quoted is the most characters of an exception that are shown.
	quoted = 600
)

// tracer reads a text line by line, and keeps the first trace of the greatest weight.
type tracer struct {
	best, open trace
	// level is the weight that the last log line gives to what follows it.
	level weight
	// inMessage is true between an exception and its first frame.
	inMessage bool
	// more are the further lines of the open root's message.
	more []string
	// pythonAt is the last frame of a Python traceback whose exception is still to come.
	pythonAt string
	// suppressedAt is the indent of a "Suppressed:" block that is being passed over, or 0.
	suppressedAt int
}

// rootTrace finds the trace that most likely ended the program. Its root is empty if there is none.
func rootTrace(text string) trace {
	t := tracer{level: logged}
	// JSON and Spark's client write line ends as escapes.
	for line := range strings.Lines(strings.ReplaceAll(text, `\n\t`, "\n\t")) {
		t.read(strings.TrimRight(bothEnds(line, maxLine), " \t\r\n"))
	}
	t.close()
	return t.best
}

func (t *tracer) read(raw string) {
	line := strings.TrimLeft(raw, " \t#")
	indent := len(raw) - len(line)
	if t.suppressedAt > 0 && indent >= t.suppressedAt {
		return
	}
	t.suppressedAt = 0
	switch {
	case line == "":
	case strings.HasPrefix(line, "Suppressed: "):
		t.suppressedAt = indent
	case javaFrame.MatchString(line):
		if t.open.frame == "" && strings.HasPrefix(line, "at ") {
			t.open.frame = line[len("at "):strings.Index(line, ")")] + ")"
		}
		t.inMessage = false
	case pythonFrame.MatchString(line):
		t.pythonAt = line
	default:
		t.readWords(line)
	}
}

func (t *tracer) readWords(line string) {
	if level := logLine.FindStringSubmatch(line); level != nil {
		t.close()
		t.level = weightOf(level[1], line)
	} else if yarnLine.MatchString(line) {
		t.close()
		t.level = logged
	}
	said := exceptionIn(line)
	if said == "" {
		if t.inMessage && t.pythonAt == "" {
			t.addToMessage(line)
		}
		return
	}
	t.endMessage()
	// Py4J puts Java's exception on a line that starts with a colon.
	isCause := strings.HasPrefix(line, "Caused by") || strings.HasPrefix(line, ": ")
	if !isCause && !t.inMessage {
		t.close()
	}
	if t.open.root == "" {
		t.open.weight = t.level
	}
	// A traceback is printed, not logged, so the last log line says nothing of it.
	uncaught := t.pythonAt != "" && t.open.root == ""
	if uncaught || lastWord.MatchString(line) || notStarted.MatchString(line) {
		t.open.weight = fatal
	}
	if len(t.open.chain) == maxChain {
		t.open.chain = t.open.chain[:maxChain-1]
	}
	t.open.chain = append(t.open.chain, line)
	t.open.root, t.open.frame = said, t.pythonAt
	t.inMessage, t.pythonAt = true, ""
}

// addToMessage takes the next line of a message that has said nothing yet.
func (t *tracer) addToMessage(line string) {
	last := t.open.root
	if len(t.more) > 0 {
		last = t.more[len(t.more)-1]
	}
	if strings.HasSuffix(last, ":") {
		t.more = append(t.more, line)
	}
}

func (t *tracer) endMessage() {
	if len(t.more) > 0 {
		rest := " " + strings.Join(t.more, " ")
		t.open.root += rest
		t.open.chain[len(t.open.chain)-1] += rest
		t.more = nil
	}
}

func (t *tracer) close() {
	t.endMessage()
	if secondHand.MatchString(t.open.root) {
		t.open.weight = min(t.open.weight, aftermath)
	}
	if t.open.root != "" && t.open.weight > t.best.weight {
		t.best = t.open
	}
	t.open, t.inMessage = trace{}, false
}

func weightOf(level, line string) weight {
	switch {
	case level == "FATAL" || lastWord.MatchString(line):
		return fatal
	case level == "ERROR" || level == "SEVERE" || taskFailed.MatchString(line):
		return logged
	}
	return routine
}

// exceptionIn gives a line from its last exception on, as a wrapper's message
// quotes its cause. It is empty if the line throws none.
func exceptionIn(line string) string {
	if all := thrown.FindAllStringIndex(line, -1); all != nil {
		return line[all[len(all)-1][0]:]
	}
	if thrownBare.MatchString(line) || notStarted.MatchString(line) {
		return line
	}
	return ""
}

// bothEnds drops the middle of a text of more than so many bytes: a message
// starts with what failed, and ends with why.
func bothEnds(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2]+" … "+text[len(text)-most/2:], "")
}

// Gist puts a message on one line: how it starts, and the exception at its root.
func Gist(message string) string {
	first := words.FirstLine(message)
	root := quote(rootTrace(message).root)
	if strings.Contains(strings.Join(strings.Fields(first), " "), root) {
		return first
	}
	return strings.TrimSuffix(words.OneLine(first, 240), "…") + " … " + root
}

func quote(said string) string { return bothEnds(strings.Join(strings.Fields(said), " "), quoted) }
