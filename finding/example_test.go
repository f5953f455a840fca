package finding_test

import (
	"encoding/json"
	"fmt"

	"github.com/yarndoc/yarndoc/finding"
)

func Example() {
	at := finding.Origin{Source: finding.FromFile, File: "job.properties", Line: 3, Column: 11}
	f := finding.New("unknown-queue", finding.Error, at, "there is no queue %q", "elt")
	text, err := json.Marshal(f)
	fmt.Println(string(text), err)
	// Output: {"rule":"unknown-queue","severity":"error","message":"there is no queue \"elt\"","file":"job.properties","line":3,"column":11} <nil>
}

func ExampleSeverity_AtLeast() {
	for _, s := range []finding.Severity{finding.Error, finding.Warning, finding.Info} {
		fmt.Println(s, s.AtLeast(finding.Warning))
	}
	// Output:
	// error true
	// warning true
	// info false
}

func ExampleOrigin_String() {
	fmt.Println(finding.Origin{Source: finding.FromFile, File: "yarn-site.xml", Line: 21})
	fmt.Println(finding.Origin{Source: finding.FromDefault, Note: "Oozie 5 default"})
	// Output:
	// yarn-site.xml:21
	// Oozie 5 default
}
