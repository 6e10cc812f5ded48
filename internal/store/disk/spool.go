// Package disk is the local disk below the Store: temporary files, bytes that
// outgrow memory, and syncing. It is light enough for package warc.
package disk

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// TempFile is a temporary file that does not outlive its process.
type TempFile struct {
	*os.File
	linked bool
}

// NewTempFile creates a TempFile in dir, or in the system's temporary directory.
func NewTempFile(dir string) (*TempFile, error) {
	f, err := os.CreateTemp(dir, "warcmill-*.tmp")
	if err != nil {
		return nil, fmt.Errorf("create a temporary file: %w", err)
	}
	// Unlinking now leaves nothing behind after kill -9. Windows refuses.
	return &TempFile{File: f, linked: os.Remove(f.Name()) != nil}, nil
}

// Close releases the file and its space.
func (f *TempFile) Close() error {
	err := f.File.Close()
	if f.linked {
		_ = os.Remove(f.Name())
	}
	return err
}

// Spool collects bytes and reads them back. It must be closed.
type Spool struct {
	dir     string
	limit   int
	file    *TempFile
	flushed int64
	tail    []byte
}

// NewSpool returns a Spool that keeps at most limit bytes in memory and the rest
// in a TempFile in dir.
func NewSpool(dir string, limit int) *Spool {
	return &Spool{dir: dir, limit: limit}
}

// Write adds all of p, or on an error none of it.
func (b *Spool) Write(p []byte) (int, error) {
	if len(b.tail)+len(p) > b.limit {
		if err := b.flush(b.tail); err != nil {
			return 0, err
		}
		b.tail = b.tail[:0]
		if len(p) > b.limit {
			if err := b.flush(p); err != nil {
				return 0, err
			}
			return len(p), nil
		}
	}
	b.tail = append(b.tail, p...)
	return len(p), nil
}

func (b *Spool) flush(p []byte) (err error) {
	if b.file == nil {
		if b.file, err = NewTempFile(b.dir); err != nil {
			return err
		}
	}
	// WriteAt overwrites whatever a failed write left behind.
	if _, err = b.file.WriteAt(p, b.flushed); err != nil {
		return err
	}
	b.flushed += int64(len(p))
	return nil
}

// Size returns the number of bytes written.
func (b *Spool) Size() int64 { return b.flushed + int64(len(b.tail)) }

// Bytes returns the contents if they are all in memory. The slice is valid
// until the next Write or Close.
func (b *Spool) Bytes() (contents []byte, ok bool) { return b.tail, b.file == nil }

// Reader reads the contents from the start. It is valid until the next Write
// or Close.
func (b *Spool) Reader() io.Reader {
	if b.file == nil {
		return bytes.NewReader(b.tail)
	}
	return io.MultiReader(io.NewSectionReader(b.file, 0, b.flushed), bytes.NewReader(b.tail))
}

// Close empties the Spool and releases its file. It can then be used again.
func (b *Spool) Close() error {
	file := b.file
	b.file, b.flushed, b.tail = nil, 0, b.tail[:0]
	if file == nil {
		return nil
	}
	return file.Close()
}
