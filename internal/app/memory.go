package app

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// tidyWhenIdle gives memory back once a burst of work is over. Go would keep it for minutes, since an idle process never collects.
func (a *App) tidyWhenIdle(ctx context.Context) {
	const idle, worthTidying = 4 << 20, 32 << 20
	var seen, tidied uint64
	a.every(2*time.Second, "tidying", func(context.Context) error {
		allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(allocated)
		before := seen
		if seen = allocated[0].Value.Uint64(); seen-before < idle && seen-tidied > worthTidying {
			tidied = seen
			// Each open feed has a cache of pages, and opens again on its next use.
			a.Mirror.Close()
			debug.FreeOSMemory()
		}
		return nil
	})(ctx)
}
