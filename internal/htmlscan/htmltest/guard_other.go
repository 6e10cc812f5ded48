//go:build !unix

package htmltest

import "testing"

// NewFence returns 1 MiB of ordinary memory.
func NewFence(testing.TB) Fence { return make(Fence, fenceSize) }
