//go:build unix

package htmltest

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// NewFence returns a fence of 1 MiB that lasts as long as the test.
func NewFence(t testing.TB) Fence {
	t.Helper()
	page := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, fenceSize+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(all) })
	inner := all[page : page+fenceSize]
	if err := unix.Mprotect(inner, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return inner
}

func cpuTime() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
