//go:build unix

package pdf

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func mapMemory(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

func unmapMemory(space []byte) {
	// This fails only for memory that is not mapped.
	_ = unix.Munmap(space)
}

// isPrivate reports whether only this user and root can change a file. In a directory
// like /tmp others can add files, but cannot replace ours, which is enough for a parent.
func isPrivate(info fs.FileInfo, isParent bool) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || stat.Uid != 0 && int(stat.Uid) != os.Geteuid() {
		return false
	}
	return info.Mode()&0o022 == 0 || isParent && info.Mode()&fs.ModeSticky != 0
}

// canTrust is true, since isPrivate can judge any directory.
func canTrust(string) bool { return true }
