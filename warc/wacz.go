package warc

import (
	"archive/zip"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/warcmill/warcmill/internal/spool"
	"github.com/warcmill/warcmill/internal/unpack"
)

const zipMagic = "PK\x03\x04"

// wacz walks the archives inside a WACZ file.
type wacz struct {
	source  seekingReader
	spooled *spool.File
	entries []*zip.File

	// Of the current entry:
	name   string
	offset int64
	stored bool // not deflated, so its records have offsets in the WACZ file
	broken bool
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
	if s.at = offset + int64(n); err != io.EOF {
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
	var files *zip.Reader
	if err == nil {
		if files, err = zip.NewReader(&w.source, size); files == nil && w.source.err == nil {
			return r.fail(0, fmt.Errorf("ZIP directory is missing or corrupt, as in a WACZ file cut short: %w", err))
		}
		err = w.source.err
	}
	if err != nil {
		r.err = fmt.Errorf("read WACZ file: %w", unpack.HideEOF(err))
		return r.err
	}
	for _, f := range files.File {
		if f.UncompressedSize64 > 0 && isArchiveEntry(f.Name) {
			w.entries = append(w.entries, f)
		}
	}
	if len(w.entries) == 0 {
		w.close()
		r.err = fmt.Errorf("%w: it is a ZIP file with no archives in it", ErrNotArchive)
	}
	return r.err
}

func isArchiveEntry(name string) bool {
	if strings.HasSuffix(name, "/") || strings.HasPrefix(path.Base(name), ".") {
		return false
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".zst")
	return strings.HasPrefix(name, "archive/") || path.Ext(name) == ".warc" || path.Ext(name) == ".arc"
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
	var content io.Reader
	if err == nil {
		content, err = entry.Open()
	}
	if w.source.err != nil {
		r.err = fmt.Errorf("read WACZ file: %w", w.source.err)
		return r.err
	} else if err != nil {
		return r.fail(w.offset, fmt.Errorf("WACZ entry %q: %w", entry.Name, err))
	}
	w.offset, w.stored, w.broken = offset, entry.Method == zip.Store, false
	r.fileState = fileState{}
	r.stream.Reset(content, offset)
	return nil
}
