package cmd

import (
	"os"
	"runtime/debug"

	_ "github.com/warcmill/warcmill/cmd/internal/ballast" // It sets the least size of the heap.
)

// collectSooner lets the heap grow by only percent between collections, unless
// GOGC is set or the process is another program's. That costs little where the heap is
// large buffers without pointers.
func (a *app) collectSooner(percent int) {
	if a.ownsProcess && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// fitInto keeps garbage small beside a small --memory. The usual setting doubles the ballast
// and all tables too, which matters little beside a large one.
func (a *app) fitInto(memory int64) {
	const small, percent = 256 << 20, 35
	if memory > 0 && memory <= small {
		a.collectSooner(percent)
	}
}

// allowForLists keeps the garbage of a command from growing with its lists, which
// stay to the end and cost the collector nothing.
func (a *app) allowForLists(bytes int64) {
	const usualHeap, leastPercent = 32 << 20, 20
	if bytes > usualHeap/4 {
		a.collectSooner(max(int(100*usualHeap/(usualHeap+bytes)), leastPercent))
	}
}
