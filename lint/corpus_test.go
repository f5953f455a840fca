package lint_test

import (
	"testing"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/internal/testenv"
	"github.com/yarndoc/yarndoc/lint"
)

func corpusOptions(tb testing.TB) lint.Options {
	return lint.Options{
		Paths: []string{testenv.Corpus(tb, "oozie-apps")},
		Cluster: cluster.Options{
			Paths: []string{testenv.Corpus(tb, "cluster-conf", "kylin", "hdp-sandbox")},
			Nodes: []cluster.NodeGroup{{Count: 10, Size: cluster.Resource{MemoryMB: 32768, VCores: 16}}},
		},
	}
}

func BenchmarkCorpus(b *testing.B) {
	o := corpusOptions(b)
	for b.Loop() {
		if _, err := lint.Run(b.Context(), o); err != nil {
			b.Fatal(err)
		}
	}
}
