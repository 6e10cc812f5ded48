package engine

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/warcmill/warcmill/internal/decode/inflate"
	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// packing is what it takes to read an archive from its middle.
type packing struct {
	format unpack.Format
	// dictionary is the frame that a zstd file may start with.
	dictionary []byte
}

// probePacking reads the start of a file. It reports whether that is a record which
// begins a gzip member or zstd frame, or is not compressed.
func (w *worker) probePacking(file io.Reader) (p packing, canSplit bool) {
	const probeSize = 256 << 10
	src := bufio.NewReader(file)
	start, _ := src.Peek(8) // A file that cannot be read fails the search below.
	p.format = unpack.Sniff(start)
	p.dictionary = make([]byte, unpack.DictionarySize(start))
	if _, err := io.ReadFull(src, p.dictionary); err != nil {
		return p, false
	}
	return p, w.findStart(p, io.LimitReader(src, probeSize), 0) == 0
}

// findStart returns the offset of the first place in src that starts like a WARC record, or -1.
// That may lie inside another record's body.
func (w *worker) findStart(p packing, src io.Reader, offset int64) int64 {
	switch p.format {
	case unpack.Plain:
		return findRecord(src, offset)
	case unpack.Gzip:
		return w.findMember(src, offset)
	case unpack.Zstd:
		return findFrame(p.dictionary, src, offset)
	default:
		return -1
	}
}

func (w *worker) findMember(src io.Reader, offset int64) int64 {
	if w.finder == nil {
		w.finder = new(inflate.Reader)
	}
	var head [1 << 10]byte
	for w.finder.Reset(src, offset); w.finder.Resync() == nil; {
		if w.finder.NextMember() != nil {
			continue
		}
		if n, _ := w.finder.Inflate(head[:], 0); bytes.HasPrefix(head[:n], []byte("WARC/")) {
			return w.finder.MemberOffset()
		}
	}
	return -1
}

const recordStart = "WARC/1."

func findRecord(src io.Reader, offset int64) int64 {
	for lines := bufio.NewReaderSize(src, 64<<10); ; {
		line, err := lines.ReadSlice('\n')
		if bytes.HasPrefix(line, []byte(recordStart)) {
			return offset
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return -1
		}
		offset += int64(len(line))
	}
}

// findFrame tries only the first zstd frame, since each try has to load the dictionary.
func findFrame(dictionary []byte, src io.Reader, offset int64) int64 {
	stored := bufio.NewReaderSize(src, 64<<10)
	for {
		next, err := stored.Peek(stored.Size())
		at := bytes.Index(next, []byte(unpack.ZstdMagic))
		if at < 0 && err != nil {
			return -1
		}
		passed := at
		if at < 0 {
			passed = len(next) - len(unpack.ZstdMagic)
		}
		_, _ = stored.Discard(passed) // These bytes are buffered.
		offset += int64(passed)
		if at >= 0 {
			break
		}
	}
	var frame unpack.Stream
	frame.Reset(io.MultiReader(bytes.NewReader(dictionary), stored), 0)
	if frame.NextMember() != nil || frame.Fill(len(recordStart)) != nil || !bytes.HasPrefix(frame.Bytes(), []byte(recordStart)) {
		return -1
	}
	return offset
}
