package failure

import "testing"

// The messages are made up, in the forms that Spark and Hadoop use.
func TestTheMostTellingClassWins(t *testing.T) {
	for message, want := range map[string]string{
		"ExecutorLostFailure: Container killed by YARN for exceeding physical memory limits. Exit code is 137": MemoryKill,
		"ExecutorLostFailure: Container from a bad node. Exit status: 137. Killed by external signal":          Exit137,
		"ExecutorLostFailure: Container marked as failed. Exit status: 52.":                                    OutOfMemory,
		"ExecutorLostFailure: Container marked as failed. Exit status: 1.":                                     ExecutorLost,
		"Exit status: -100. Diagnostics: Container released on a *lost* node":                                  "node-lost",
		"java.lang.OutOfMemoryError: unable to create native thread":                                           "native-threads",
		"java.lang.OutOfMemoryError: Not enough memory to build and broadcast the table":                       BroadcastSize,
		"FetchFailedException: java.io.FileNotFoundException: shuffle_0_1_0.index":                             FetchFailed,
		"java.io.FileNotFoundException: /data/blockmgr/temp (No space left on device)":                         "disk-full",
		"AttemptID:attempt_1_0001_m_000000_0 Timed out after 600 secs":                                         "task-timeout",
		"PythonException: ZeroDivisionError: division by zero":                                                 ApplicationCode,
		"": Unknown,
	} {
		if got := Classify(message).Name; got != want {
			t.Errorf("%q is %s, not %s", message, got, want)
		}
	}
}
