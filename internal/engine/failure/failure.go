// Package failure finds the root exception in the messages with which tasks and
// applications fail, and sorts them into classes, each with its advice.
package failure

import (
	"slices"
	"strings"

	"github.com/yarndoc/yarndoc/internal/text/lazyregexp"
)

// Class is a kind of failure.
type Class struct {
	// Name is lower-case words with hyphens.
	Name string
	// What is a clause: "a JVM ran out of memory".
	What string
	// Advice holds for any engine.
	Advice string
	// Followed is true if a job that failed so succeeded once it took the advice. See docs/accuracy.md.
	Followed bool
	// Echo is true if it is more often the result of another failure than a cause.
	Echo bool

	pattern *lazyregexp.Regexp
}

// The names of the classes that callers treat apart.
const (
	OutOfMemory      = "out-of-memory"
	DirectMemory     = "direct-memory"
	MemoryKill       = "memory-kill"
	KryoBuffer       = "kryo-buffer"
	RPCSize          = "rpc-size"
	ResultSize       = "result-size"
	BroadcastSize    = "broadcast-too-large"
	BroadcastWait    = "broadcast-timeout"
	FetchFailed      = "fetch-failed"
	Heartbeat        = "lost-heartbeat"
	Exit137          = "exit-137"
	crash            = "jvm-crash"
	nativeThreads    = "native-threads"
	closedModule     = "closed-module"
	missingClass     = "missing-class"
	noShuffleService = "no-shuffle-service"
	PythonWorker     = "python-worker-crashed"
	OutputExists     = "output-exists"
	Preempted        = "preempted"
	ExecutorLost     = "executor-lost"
	Killed           = "killed"
	ApplicationCode  = "exception"
	Unknown          = "unknown"
)

// followed are the classes whose advice has a recorded rerun.
var followed = []string{OutOfMemory, DirectMemory, closedModule, missingClass, OutputExists, "missing-file", "not-serializable", "task-timeout", ApplicationCode}

func class(name, pattern, what, advice string) Class {
	return Class{Name: name, What: what, Advice: advice, Followed: slices.Contains(followed, name), pattern: lazyregexp.New(pattern)}
}

func echo(name, pattern, what, advice string) Class {
	c := class(name, pattern, what, advice)
	c.Echo = true
	return c
}

// notFound comes before the name of a class that the JVM could not load.
const notFound = `(could not find or load main class|classnotfoundexception:|noclassdeffounderror:) `

// classes are tried in order, as a message often quotes several. The patterns
// are for a message in lower case.
var classes = []Class{
	class(MemoryKill, `beyond (the )?'?(physical|virtual)'? memory limit|killed by yarn for exceeding|exit ?(status|code):? -10[34]\b|oomkilled`,
		"a container was killed for passing its memory limit", "Leave more room in the container above the heap"),
	class(closedModule, `inaccessibleobjectexception|module [\w.]+ does not "?(opens|exports?) [\w.]+`,
		"Java 16 or later refused access to the JDK's internals", "Add --add-opens=MODULE/PACKAGE=ALL-UNNAMED to the JVM's options ("+jvmOptionKeys+")"),
	class("mapred-home", notFound+`org.apache.hadoop.(mapreduce.v2.app.mrappmaster|mapred.yarnchild)\b`,
		"MapReduce's jars are not on the container's class path",
		"In mapred-site.xml, set yarn.app.mapreduce.am.env, mapreduce.map.env and mapreduce.reduce.env to HADOOP_MAPRED_HOME=<Hadoop's folder on the nodes>, "+
			"which Hadoop 3 does not pass on by itself. If they are set, check mapreduce.application.classpath"),
	class("engine-jars", notFound+`org.apache.(spark.(deploy.yarn|executor).\w+|tez.(dag.app.dagappmaster|runtime.task.tezchild)|flink.yarn.)`,
		"the engine's own jars did not reach the container",
		"Check that spark.yarn.jars or spark.yarn.archive, tez.lib.uris, or Flink's yarn.provided.lib.dirs names the client's version, where every node can read it"),
	class("java-not-found", `bin/java: (no such file|not found|permission denied)|\bjava: command not found|java_home is not set`,
		"the node has no Java where the container looked for it", "Set JAVA_HOME in the NodeManagers' hadoop-env.sh, and check any JAVA_HOME that the job sets for its containers"),
	class("jvm-options", `unrecognized vm option|(?m:^)unrecognized option: -|improperly specified vm option|invalid (maximum|initial) heap size|`+
		`initial heap size set to a larger|could not reserve enough space|could not create the java virtual machine`,
		"the JVM would not start with its options", "Correct the option for the nodes' Java, in "+jvmOptionKeys),
	class("python-environment", `cannot run program "[^"]*python|python in worker has different version|python_version_mismatch`,
		"a node lacks the job's Python, or has another version", "Point spark.pyspark.python at an interpreter that every node has, or ship one with --archives"),
	class(noShuffleService, `invalidauxserviceexception|auxservice: ?\w+ does not exist`,
		"a NodeManager does not run the shuffle service", "Add the service to yarn.nodemanager.aux-services on every NodeManager, and restart them"),
	class("user-not-on-node", `(?m:^(main : )?)user \S+ not found|output: user \S+ not found|requested user \S+ is (not whitelisted|banned)|running as root is not allowed`,
		"a node would not run a container as the job's user", "Give the user an account on every node, and check min.user.id, allowed.system.users and banned.users in container-executor.cfg"),
	class("resource-changed", `changed on src filesystem`,
		"a jar or file was replaced after the job was submitted", "Submit it again, and deploy new files under a new path while jobs run"),
	class(KryoBuffer, `kryo serialization failed: buffer overflow|kryoexception: buffer overflow|kryo_buffer_overflow`,
		"an object did not fit Kryo's buffer", "Raise the buffer's limit, or make the records smaller"),
	class(RPCSize, `spark\.rpc\.message\.maxsize|spark\.akka\.framesize`,
		"a message was larger than Spark's RPC allows", "Broadcast large values or read them from files, and keep them out of closures and parallelize"),
	class(ResultSize, `spark\.driver\.maxresultsize`,
		"the results sent to the driver passed their limit", "Write the result to storage in place of collecting it"),
	class(BroadcastSize, `not enough memory to build and broadcast|cannot broadcast the table`,
		"a table was too large to broadcast", "Join it without a broadcast"),
	class(BroadcastWait, `could not execute broadcast in|spark\.sql\.broadcasttimeout`,
		"a broadcast took too long", "Allow it more time, or join without a broadcast"),
	class(nativeThreads, `unable to create (new )?native thread|pthread_create failed`,
		"the process could start no more threads", "Find who owns the threads with `yarndoc threads PID`"),
	class(DirectMemory, `direct buffer memory|outofdirectmemoryerror|outofmemoryerror: (metaspace|permgen)`,
		"a JVM ran out of memory outside its heap", "Raise the JVM's limit on that memory, and the container with it"),
	class(OutOfMemory, `outofmemoryerror|java heap space|gc overhead limit|unable to acquire \d+ bytes|\bmemoryerror\b|(status|code):? 52\b`,
		"a process ran out of memory", "Give it a larger heap, or each task less data"),
	class("disk-full", `no space left on device|could not find any valid local directory|exit ?(status|code):? -101\b|local-dirs are bad`,
		"a local disk was full or bad", "Free or add space in yarn.nodemanager.local-dirs, or shuffle and spill less"),
	class("quota-exceeded", `quotaexceededexception|quota .{0,200}is exceeded`,
		"an HDFS quota was used up", "Delete files or raise the quota; `hdfs dfs -count -q` shows it"),
	class("open-files", `too many open files`,
		"a process ran out of file descriptors", "Close what the job opens, or raise the NodeManagers' limit on open files (ulimit -n)"),
	class("safe-mode", `safemodeexception|name node is in safe mode`,
		"HDFS was in safe mode", "See why with `hdfs dfsadmin -safemode get` and the NameNode's page, and submit it again once that has ended"),
	class("too-many-counters", `too many counters|too many counter groups`,
		"the job made more counters than are allowed", "Make fewer, or raise mapreduce.job.counters.max or tez.counters.max"),
	class("too-many-splits", `split metadata size exceeded`,
		"the job has too many input splits", "Combine the small files, or raise mapreduce.job.split.metainfo.maxsize"),
	class("missing-block", `blockmissingexception|could not obtain block|cannot obtain block length`,
		"HDFS could not serve a block", "Run `hdfs fsck` on the file, and check the DataNodes that hold it"),
	class("clock-skew", `clock skew too great|this token is expired\. current time is|requesttimetooskewed`,
		"the hosts' clocks disagree", "Bring the hosts' clocks into step"),
	class("authentication", `gssexception|no valid credentials|invalidtoken|can't be found in cache|cannot authenticate via`,
		"a Kerberos ticket or a token was missing or had expired", "Submit with a keytab, so that tokens are renewed"),
	class("impersonation", `is not allowed to impersonate|unauthorized connection for super-user`,
		"a service may not act for the user", "Set hadoop.proxyuser.SERVICE.hosts and .groups in core-site.xml, and run -refreshSuperUserGroupsConfiguration with dfsadmin and rmadmin"),
	class("permission-denied", `permission denied|accesscontrolexception|accessdenied|permissionerror`,
		"access was denied", "Give the job's user access to the path that the message names"),
	class(OutputExists, `filealreadyexistsexception|path_already_exists|(path|directory) \S+ already exists`,
		"the output was already there", "Remove the output first, or write in overwrite mode"),
	echo(FetchFailed, `fetchfailed|fetch.failure|missing an output location|shuffleerror|max_failed_unique_fetches`,
		"shuffle output could not be fetched", "Look at the host that held it: its executor or NodeManager died, paused or was overloaded"),
	class("native-library", `unsatisfiedlinkerror|native .{0,40}library not available|cannot open shared object|native-\w+ library`,
		"a native library could not be loaded", "Install the library on every node, or ship it and put it on the library path"),
	class(missingClass, `could not find or load main class|no filesystem for scheme|classnotfoundexception|noclassdeffounderror|nosuch(method|field)error|unsupportedclassversion|invalidclassexception|modulenotfounderror|importerror`,
		"a class or module was missing, or of another version", "Ship it with the job, at the version that the job was built against"),
	class("missing-table", `table_or_view_not_found|table (or view )?not found|nosuch(table|database)exception|schema_not_found`,
		"a table or database was not found", "Check its name, and that the job reaches the right metastore: in cluster mode, the driver needs hive-site.xml too"),
	class("no-spark-context", `did not initialize spark ?context|sparkcontext did not initialize`,
		"the driver made no SparkContext on YARN in time", "Remove any master(\"local\") from the code, and make the session before slow work, or raise spark.yarn.am.waitTime"),
	class("missing-file", `filenotfound|no such file or directory|(file|path) does not exist|path_not_found|file_not_exist|invalidinputexception`,
		"a file was missing", "Check the path, and that no other job rewrites the input while this one reads it"),
	class("not-serializable", `notserializableexception|not serializable|picklingerror`,
		"a task held an object that cannot be serialised", "Make the object inside the task, or keep it out of the closure"),
	class(Preempted, `preempted\b|exit ?(status|code):? -102\b`,
		"the scheduler took containers back for another queue", "Run within the queue's guaranteed share, or in a queue that is not preempted"),
	class("node-lost", `\*lost\* node|unusable node|exit ?(status|code):? -100\b|worker lost|decommission`,
		"a node went out of service", "See the node's health report in the ResourceManager"),
	class("task-timeout", `timed out after \d+ secs|failed to report status`,
		"a task reported no progress for too long", "Report progress from long steps, or raise mapreduce.task.timeout"),
	class(Heartbeat, `heartbeat timed out|no recent heartbeats`,
		"an executor stopped answering", "Look for long GC pauses in it, or an overloaded host"),
	class(Exit137, `(status|code):? (is )?137\b`,
		"a process was ended by SIGKILL", "Look in the node's kernel log for the out-of-memory killer; the exit code alone does not say who sent it"),
	class(crash, `(status|code):? (is )?13[49]\b|sigsegv`,
		"a process crashed", "Read the hs_err file and the stderr in the container's logs"),
	class(PythonWorker, `python worker exited unexpectedly|python worker failed to connect`,
		"a Python worker died", "Read the executor's stderr; the usual causes are a lack of memory and a crash in a native module"),
	class("lifetime", `exceeded the lifetime period`,
		"it passed the lifetime that YARN allows it", "Give it a longer lifetime, up to the queue's maximum-application-lifetime"),
	class(Killed, `killed by user|application killed|kill job .{0,80}received|job \d+ cancelled|sparkcontext was shut down`,
		"it was cancelled or killed", "Ask whoever ended it, or see the driver's log for why it stopped"),
	echo(ExecutorLost, `executorlostfailure|^resubmitted|remote rpc client disassociated|container marked as failed|container from a bad node|exited with (a non-zero exit )?code|slave lost|process lost|max number of executor failures`,
		"an executor or container was lost", "Read the end of its stderr, in `yarn logs`"),
	class("connection-failed", `connectexception|connection (refused|reset|timed out)|unknownhostexception|sockettimeoutexception|noroutetohost`,
		"a service could not be reached", "Check the service that the message names, from the node where the task ran"),
	class(ApplicationCode, `exception|error`,
		"the job's code threw an exception", "Fix the code, or the record that it failed on; a retry meets the same record"),
}

// maxMessage bounds the text that is searched.
const maxMessage = 16 << 10

// YARN ends a container's diagnostics with the shell's words, which quote the
// command line, and with the tail of its stderr. Much of that is no failure:
// -XX:OnOutOfMemoryError is on every executor's command line.
var (
	jvmOption   = lazyregexp.New(`[\s'"]-(xx:|d[\w.-]+=)\S*`)
	tail        = lazyregexp.New(`(?i)last \d+ bytes of `)
	routineLine = lazyregexp.New(`(?im)^[\d\s/:,.tz+\[-]*(\[[^\]\n]*\] *|log4j:)?(info|warn|warning|debug)\b.*$`)
)

// Classify never fails: what it does not know is of the class Unknown.
func Classify(message string) Class {
	message = jvmOption.ReplaceAllString(strings.ToLower(bothEnds(message, maxMessage)), " ")
	at := tail.FindStringIndex(message)
	if at == nil {
		return match(message)
	}
	head := message[:at[0]]
	exit, whole := match(head), match(head+routineLine.ReplaceAllString(message[at[0]:], ""))
	// Of what a process logged, only a lack of memory explains a signal.
	if (exit.Name == Exit137 || exit.Name == crash) && !slices.Contains([]string{MemoryKill, OutOfMemory, DirectMemory, nativeThreads}, whole.Name) {
		return exit
	}
	return whole
}

func match(message string) Class {
	for i, c := range classes {
		if hinted(message, hints()[i]) && c.pattern.MatchString(message) {
			c.Advice = adviceFor(c, message)
			return c
		}
	}
	return Class{Name: Unknown, What: "the cause is not one that yarndoc knows", Advice: "Read the driver's or the AM's log, in `yarn logs`", Echo: true}
}

// Classes lists every class but Unknown.
func Classes() []Class { return classes }

func named(name string) Class {
	return classes[slices.IndexFunc(classes, func(c Class) bool { return c.Name == name })]
}
