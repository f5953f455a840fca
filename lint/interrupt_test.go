package lint_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/yarndoc/yarndoc/lint"
)

// endsAfter is a context that ends once it has been asked so many times.
type endsAfter struct {
	context.Context
	left atomic.Int64
}

func (c *endsAfter) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptAtAnyPointIsAnError(t *testing.T) {
	in(t, tightConf.and(files{
		"wide/workflow.xml": fork(4, sqoop()),
		"a/workflow.xml":    fork(2, sqoop()), "a/coordinator.xml": coordinator("a", "hdfs://nn/a", 1),
		"b/workflow.xml": fork(2, sqoop()), "b/coordinator.xml": coordinator("b", "hdfs://nn/b", 1),
	}))
	for asked := int64(0); ; asked += 1 + asked/16 {
		ctx := &endsAfter{Context: t.Context()}
		ctx.left.Store(asked)
		r, err := lint.Run(ctx, with(t, tight))
		if ctx.left.Load() >= 0 {
			if err != nil || len(ofRule(r, deadlock)) != 2 {
				t.Fatalf("with no interrupt: %v, %v", r, err)
			}
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("an interrupt after %d looks gives %v", asked, err)
		}
	}
}
