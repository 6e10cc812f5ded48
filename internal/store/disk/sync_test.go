package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestWhatCannotBeSyncedIsNoError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse to sync a pipe in other ways")
	}
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if err := SyncFile(w); err != nil {
		t.Errorf("a pipe: %v", err)
	}
	if w.Close(); !errors.Is(SyncFile(w), fs.ErrClosed) {
		t.Error("a closed file passes for synced")
	}
}

func TestMissingDirectoryIsAnError(t *testing.T) {
	dir := t.TempDir()
	if err := SyncDirectory(dir); err != nil {
		t.Error(err)
	}
	if err := SyncDirectory(filepath.Join(dir, "gone")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
