package rules

import "github.com/yarndoc/yarndoc/finding"

// The Fair Scheduler's allocation file.
var (
	// InvalidAllocationFile is reported in internal/config/fairconf/config.go by refuse.
	InvalidAllocationFile = add(Rule{
		ID:       "invalid-allocation-file",
		Severity: finding.Error,
		Summary:  "the Fair Scheduler refuses its allocation file",
		Explanation: "Hadoop refuses the whole file for an empty element, a queue name with a dot, queues " +
			"beside an explicit `root`, `maxAMShare` on a parent (from 3.2), and placement rules of " +
			"which one can never be reached or the last may not decide.\n\n" +
			"A running ResourceManager only logs the refusal and keeps its old queues, and " +
			"`-refreshQueues` reports success. The next start then fails.",
		Lint: true,
		Bad: `<allocations>
  <queue name="etl.daily"/>
</allocations>`,
		Good: `<allocations>
  <queue name="etl">
    <queue name="daily"/>
  </queue>
</allocations>`,
	})

	// FairSettingIgnored is reported in internal/config/fairconf/config.go by ignore.
	FairSettingIgnored = add(Rule{
		ID:       "fair-setting-ignored",
		Severity: finding.Warning,
		Summary:  "the Fair Scheduler accepts an element of its allocation file and does nothing with it",
		Explanation: "Hadoop passes over an element that is misspelt, in the wrong place or from a later " +
			"release, and a `minResources` given as a percentage. From 2.9 it also leaves out a queue " +
			"whose policy does not suit its parent's, such as `drf` under `fair`. Under a top queue " +
			"that is spelt `Root`, no queue gets its settings.",
		Lint: true,
		Bad: `<allocations>
  <queue name="etl"><maxAmShare>0.8</maxAmShare></queue>
</allocations>`,
		Good: `<allocations>
  <queue name="etl"><maxAMShare>0.8</maxAMShare></queue>
</allocations>`,
	})
)
