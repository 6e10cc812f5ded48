//go:build !unix

package pdf

import (
	"io/fs"
	"os"
	"path/filepath"
)

func mapMemory(size int) ([]byte, error) { return make([]byte, size), nil }

func unmapMemory([]byte) {}

// isPrivate is true, since file modes say nothing here and canTrust decides.
func isPrivate(fs.FileInfo, bool) bool { return true }

// canTrust accepts only the user's profile, which Windows closes to other users.
func canTrust(dir string) bool {
	home, err := os.UserHomeDir()
	if err != nil {
		return false
	}
	relative, err := filepath.Rel(home, dir)
	return err == nil && filepath.IsLocal(relative)
}
