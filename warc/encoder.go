package warc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/warcmill/warcmill/internal/decode/httpbody"
	"github.com/warcmill/warcmill/internal/store/disk"
)

const (
	version10, version11 = "WARC/1.0", "WARC/1.1"

	maxUnspooled = 4 << 20
)

// settings are WriterOptions with their defaults, once checked.
type settings struct {
	WriterOptions
	digest *algorithm // nil for none
}

func newSettings(opts *WriterOptions) (s settings, err error) {
	if opts != nil {
		s.WriterOptions = *opts
	}
	s.Version = warcPrefix + strings.TrimPrefix(cmp.Or(s.Version, version11), warcPrefix)
	s.digest = findAlgorithm(cmp.Or(s.Digest, "sha1"))
	switch {
	case s.Version != version10 && s.Version != version11:
		err = fmt.Errorf("cannot write %s, only %s and %s", s.Version, version11, version10)
	case s.Compression > Uncompressed:
		err = fmt.Errorf("unknown compression %d", s.Compression)
	case s.Level < 0 || s.Level > 22 || s.Level > 9 && s.Compression == Gzip:
		err = fmt.Errorf("compression level %d is out of range: gzip takes 1 to 9, zstd 1 to 22", s.Level)
	case s.digest == nil && s.Digest != "none":
		err = fmt.Errorf("unknown digest %q: use sha1, sha256, sha512, md5 or none", s.Digest)
	}
	return s, err
}

// encoder turns records into their stored form, and holds that until it is
// written out or cleared.
type encoder struct {
	settings
	block, out *disk.Spool
	head       []byte
	scratch    []byte
	gzip       *gzip.Writer
	zstd       *zstd.Encoder
}

func newEncoder(s settings) *encoder {
	return &encoder{settings: s, block: disk.NewSpool(s.TempDir, maxUnspooled), out: disk.NewSpool(s.TempDir, maxUnspooled), scratch: make([]byte, 64<<10)}
}

func (e *encoder) clear() { _ = e.out.Close() } // its content is discarded, so a failure loses nothing

func (e *encoder) writeTo(w io.Writer) error {
	_, err := io.Copy(w, e.out.Reader())
	return err
}

func (e *encoder) copy(rec *Record) (Written, error) {
	h := rec.header.Clone()
	if parseLength(h.Get(fieldLength)) != rec.size {
		h.Set(fieldLength, strconv.FormatInt(rec.size, 10))
	}
	if !rec.isARC() {
		return e.encode(rec.firstLine, h, rec.blankLine, rec.Block(), rec.size)
	}
	if url := h.Get(fieldURL); url != "" {
		h.Set(fieldURL, escapeURL(url))
	}
	return e.draft(&Draft{Header: h, Block: rec.Block()}, "")
}

// escapeURL escapes the spaces and control bytes that ARC files have in URLs.
func escapeURL(url string) string {
	var out []byte
	for _, c := range []byte(url) {
		if c <= ' ' || c == 0x7f {
			out = fmt.Appendf(out, "%%%02X", c)
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

func (e *encoder) draft(d *Draft, warcinfo string) (Written, error) {
	if d.err != nil {
		return Written{}, d.err
	}
	h := d.Header.Clone()
	if err := e.completeHeader(h, warcinfo); err != nil {
		return Written{}, err
	}
	defer e.block.Close()
	size, open, err := e.rereadable(d.Block)
	if err != nil {
		return Written{}, fmt.Errorf("read block: %w", err)
	}
	if err := e.addDigests(h, size, open); err != nil {
		return Written{}, fmt.Errorf("read block: %w", err)
	}
	if given := h.Values(fieldLength); given == nil {
		h.Add(fieldLength, strconv.FormatInt(size, 10))
	} else if parseLength(given[0]) != size {
		return Written{}, fmt.Errorf("header gives %s %q, but the block has %d bytes", fieldLength, given[0], size)
	}
	return e.encode(e.Version+crlf, h, crlf, open(), size)
}

// completeHeader checks h and adds what does not depend on the block.
func (e *encoder) completeHeader(h *Header, warcinfo string) (err error) {
	if e.head, err = h.AppendText(e.head[:0]); err != nil {
		return err
	}
	if missing := missingFields(h); len(missing) > 0 {
		return fmt.Errorf("record lacks the mandatory field %s", missing[0])
	}
	if h.Get(fieldID) == "" {
		h.Set(fieldID, formatID(uuid.New()))
	}
	if h.Get(fieldDate) == "" {
		h.Set(fieldDate, formatDate(time.Now()))
	}
	if warcinfo != "" && h.recordType() != TypeWarcinfo && h.Get(fieldWarcinfoID) == "" {
		h.Add(fieldWarcinfoID, warcinfo)
	}
	if e.Version == version10 {
		for _, name := range [...]string{fieldDate, fieldRefersDate} {
			if date, valid := parseDate(h.Get(name)); valid {
				h.Set(name, date.Format(time.RFC3339))
			}
		}
		if name, ok := strings.CutPrefix(h.Get(fieldProfile), profileBase+"1.1/"); ok {
			h.Set(fieldProfile, profileBase+"1.0/"+name)
		}
	}
	return nil
}

// rereadable makes a block readable more than once.
func (e *encoder) rereadable(block io.Reader) (size int64, open func() io.Reader, err error) {
	if from, size, file := largeFile(block); file != nil {
		return size, func() io.Reader { return io.NewSectionReader(file, from, size) }, nil
	}
	if block != nil {
		_, err = io.CopyBuffer(e.block, block, e.scratch)
	}
	return e.block.Size(), e.block.Reader, err
}

// largeFile finds the rest of a block that is better read twice than spooled,
// and moves to its end as reading would.
func largeFile(block io.Reader) (from, size int64, _ io.ReaderAt) {
	file, ok := block.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return 0, 0, nil
	}
	from, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return 0, 0, nil
	}
	if n, _ := file.ReadAt(make([]byte, 1), from+maxUnspooled); n == 0 {
		return 0, 0, nil
	}
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil || end <= from {
		return 0, 0, nil
	}
	return from, end - from, file
}

func (e *encoder) addDigests(h *Header, size int64, open func() io.Reader) (err error) {
	if e.digest == nil {
		return nil
	}
	rec := &Record{header: *h, size: size}
	var block, payload *algorithm
	if h.Get(fieldBlockDigest) == "" {
		block = e.digest
	}
	if kind := rec.Type(); h.Get(fieldPayloadDigest) == "" && rec.holdsPayload() && kind != TypeWarcinfo && kind != TypeMetadata {
		payload = e.digest
	}
	rec.data, _ = e.block.Bytes()
	if int64(len(rec.data)) != size {
		if rec.data, err = io.ReadAll(io.LimitReader(open(), maxHeader+httpbody.Lookahead)); err != nil {
			return err
		}
	}
	sums, err := rec.sum(open(), block, payload, e.scratch)
	if err != nil {
		return err
	}
	if payload != nil {
		h.Add(fieldPayloadDigest, payload.format(sums.payload[0]))
	}
	if block != nil {
		h.Add(fieldBlockDigest, block.format(sums.block))
	}
	return nil
}

var errChanged = errors.New("block changed while it was being written")

// encode appends one record to e.out.
func (e *encoder) encode(firstLine string, h *Header, blankLine string, block io.Reader, size int64) (_ Written, err error) {
	if e.head, err = h.AppendText(append(e.head[:0], firstLine...)); err != nil {
		return Written{}, err
	}
	e.head = append(e.head, blankLine...)
	if len(e.head) > maxHeader {
		return Written{}, errLongHeader
	}
	start, total := e.out.Size(), int64(len(e.head))+size+int64(len(recordEnd))
	w, finish, err := e.compressor(total)
	if err != nil {
		return Written{}, err
	}
	if _, err := w.Write(e.head); err != nil {
		return Written{}, err
	}
	if n, err := io.CopyBuffer(w, block, e.scratch); err != nil {
		return Written{}, err
	} else if n != size {
		return Written{}, errChanged
	}
	if _, err := io.WriteString(w, recordEnd); err != nil {
		return Written{}, err
	}
	err = finish()
	return Written{Length: e.out.Size() - start, Header: h}, err
}

// compressor starts a member that will hold size bytes.
func (e *encoder) compressor(size int64) (w io.Writer, finish func() error, err error) {
	switch e.Compression {
	case Gzip:
		if e.gzip == nil {
			if e.gzip, err = gzip.NewWriterLevel(nil, cmp.Or(e.Level, 6)); err != nil {
				return nil, nil, err
			}
		}
		e.gzip.Reset(e.out)
		return e.gzip, e.gzip.Close, nil
	case Zstd:
		if e.zstd == nil {
			// Without a single segment, a tiny frame would not state its size.
			e.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithSingleSegment(true),
				zstd.WithWindowSize(8<<20), zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(cmp.Or(e.Level, 3))))
			if err != nil {
				return nil, nil, err
			}
		}
		e.zstd.ResetContentSize(e.out, size)
		return e.zstd, e.zstd.Close, nil
	}
	return e.out, func() error { return nil }, nil
}
