package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"pgregory.net/rapid"
)

func TestBufferReadsBackWhatWasWritten(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(0, 40).Draw(t, "limit")
		b := NewSpool(dir, limit)
		for range 2 { // a closed Spool is empty and usable
			var want []byte
			for _, p := range rapid.SliceOf(rapid.SliceOfN(rapid.Byte(), 0, 60)).Draw(t, "writes") {
				if n, err := b.Write(p); n != len(p) || err != nil {
					t.Fatalf("wrote %d of %d: %v", n, len(p), err)
				}
				want = append(want, p...)
				if got, err := io.ReadAll(b.Reader()); err != nil || !bytes.Equal(got, want) || b.Size() != int64(len(want)) {
					t.Fatalf("got %q (size %d), %v; want %q", got, b.Size(), err, want)
				}
				if got, ok := b.Bytes(); ok != (len(want) <= limit) || ok && !bytes.Equal(got, want) || len(b.tail) > limit {
					t.Fatalf("Bytes gives %q, %v after %d bytes", got, ok, len(want))
				}
			}
			if err := b.Close(); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestFileHasNoName(t *testing.T) {
	dir := t.TempDir()
	f, err := NewTempFile(dir)
	if err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 && runtime.GOOS != "windows" {
		t.Errorf("%v would outlive a killed process", entries)
	}
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("%v is left after Close", entries)
	}
}

func TestFailedWriteCanBeRepeated(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	b := NewSpool(dir, 4)
	defer b.Close()
	_, _ = io.WriteString(b, "abc")
	if _, err := io.WriteString(b, "defgh"); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("a missing directory gives %v", err)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(b, "defgh")
	// What a write leaves when the disk fills half way.
	_, _ = b.file.Seek(0, io.SeekEnd)
	_, _ = b.file.WriteString("ij")
	_, _ = io.WriteString(b, "ijklm")
	if got, err := io.ReadAll(b.Reader()); string(got) != "abcdefghijklm" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
