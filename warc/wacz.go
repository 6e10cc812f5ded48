package warc

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/store/disk"
)

const zipMagic = "PK\x03\x04"

// wacz walks the archives inside a WACZ file.
type wacz struct {
	source  seekingReader
	spooled *disk.TempFile
	entries []zipEntry

	// Of the current entry:
	name   string
	offset int64
	stored bool // not deflated, so its records have offsets in the WACZ file
	broken bool
}

// zipEntry is a file in a ZIP file that starts at base.
type zipEntry struct {
	*zip.File
	base int64
}

// seekingReader reads at offsets, and seeks only when they are not in sequence.
// It remembers a failure, to tell it from damage.
type seekingReader struct {
	r          io.ReadSeeker
	origin, at int64
	err        error
}

func (s *seekingReader) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, zip.ErrFormat
	}
	if offset != s.at && s.err == nil {
		_, s.err = s.r.Seek(s.origin+offset, io.SeekStart)
	}
	for err = s.err; n < len(p) && err == nil; {
		var read int
		read, err = io.ReadAtLeast(s.r, p[n:], 1)
		n += read
	}
	s.at = offset + int64(n)
	if err != io.EOF {
		s.err = unpack.HideEOF(err)
		err = s.err
	}
	return n, err
}

func (w *wacz) close() {
	if w != nil && w.spooled != nil {
		_ = w.spooled.Close()
		w.spooled = nil
	}
}

// open finds the extent of the file, of which seen has been read from src.
func (w *wacz) open(src, rest io.Reader, seen []byte, tempDir string) (size int64, err error) {
	w.source.at = -1
	if seeker, ok := src.(io.ReadSeeker); ok {
		if here, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			w.source.r, w.source.origin = seeker, here-int64(len(seen))
		}
	}
	if w.source.r == nil {
		if w.spooled, err = spoolAll(rest, tempDir); err != nil {
			return 0, err
		}
		w.source.r = w.spooled
	}
	end, err := w.source.r.Seek(0, io.SeekEnd)
	return end - w.source.origin, err
}

// openWACZ takes over from the stream, which has found a ZIP file.
func (r *Reader) openWACZ() error {
	w := &wacz{broken: true}
	r.wacz = w
	size, err := w.open(r.src, &r.stream, r.stream.Bytes(), r.opts.TempDir)
	var damage error
	if err == nil {
		w.entries, damage = listArchives(&w.source, 0, size)
		err = w.source.err
	}
	switch {
	case err != nil:
		r.err = fmt.Errorf("read WACZ file: %w", unpack.HideEOF(err))
	case damage != nil:
		return r.fail(0, damage)
	case len(w.entries) == 0:
		w.close()
		r.err = fmt.Errorf("%w: it is a ZIP file with no archives in it", ErrNotArchive)
	}
	return r.err
}

// nextEntry points the stream at the next archive in the WACZ file.
func (r *Reader) nextEntry() error {
	w := r.wacz
	if len(w.entries) == 0 {
		w.close()
		return io.EOF
	}
	entry := w.entries[0]
	w.entries, w.name, w.broken = w.entries[1:], entry.Name, true
	offset, err := entry.DataOffset()
	offset += entry.base
	var content io.Reader
	switch {
	case err != nil:
	case isWACZName(entry.Name):
		err = w.enter(entry, offset)
	default:
		content, err = entry.Open()
	}
	switch {
	case w.source.err != nil:
		r.err = fmt.Errorf("read WACZ file: %w", w.source.err)
		return r.err
	case err != nil:
		return r.fail(w.offset, fmt.Errorf("WACZ entry %q: %w", entry.Name, err))
	case content == nil:
		return nil
	}
	w.offset, w.stored, w.broken = offset, entry.Method == zip.Store, false
	r.fileState = fileState{}
	r.stream.Reset(content, offset)
	return nil
}

// enter queues the archives of a WACZ file that is stored at offset in another,
// as in the collections that Browsertrix exports.
func (w *wacz) enter(entry zipEntry, offset int64) error {
	if entry.Method != zip.Store || entry.base != 0 {
		return errors.New("a WACZ file that is compressed or nested this deep must be unzipped first")
	}
	inner, err := listArchives(&w.source, offset, int64(entry.CompressedSize64))
	w.entries = append(inner, w.entries...)
	return err
}
