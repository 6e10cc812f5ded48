package store

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestADirectoryMayBeRemovedWhileItIsMade(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "trial")
	var writers sync.WaitGroup
	for _, name := range []string{"a", "b", "c", "d"} {
		writers.Go(func() {
			file := filepath.Join(dir, name)
			for range 500 {
				if err := inDirectory(dir, func() error { return os.WriteFile(file, nil, 0o600) }); err != nil {
					t.Error(err)
					return
				}
				_, _ = os.Remove(file), os.Remove(dir) // Another writer may be using the directory.
			}
		})
	}
	writers.Wait()
}
