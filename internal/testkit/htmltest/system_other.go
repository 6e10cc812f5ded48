//go:build !unix

package htmltest

import (
	"testing"
	"time"
)

// NewFence returns 1 MiB of ordinary memory.
func NewFence(testing.TB) Fence { return make(Fence, fenceSize) }

var started = time.Now()

// cpuTime makes do with the clock.
func cpuTime() time.Duration { return time.Since(started) }
