package office

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/url"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/charset"
	"github.com/warcmill/warcmill/internal/content/doctext"
)

var (
	errMissing  = errors.New("it is missing")
	errChecksum = errors.New("its checksum is wrong")
)

// An inflater holds the parts that are open, one after another.
type inflater struct {
	source bytes.Reader
	flate  io.ReadCloser
	held   []byte
}

func (f *inflater) open(e *entry) (io.Reader, error) {
	f.source.Reset(e.stored)
	switch {
	case e.fault != nil:
		return nil, e.fault
	case e.flags&flagEncrypted != 0:
		return nil, doctext.ErrEncrypted
	case e.method == zip.Store:
		return &f.source, nil
	case e.method != zip.Deflate:
		return nil, fmt.Errorf("its compression method, %d, is not supported", e.method)
	case f.flate == nil:
		f.flate = flate.NewReader(&f.source)
		return f.flate, nil
	}
	return f.flate, f.flate.(flate.Resetter).Reset(&f.source, nil)
}

// inflate appends e to what is held, and returns it. With an error, it returns what came before.
func (f *inflater) inflate(ctx context.Context, e *entry, limit int) ([]byte, error) {
	const step = 256 << 10
	source, err := f.open(e)
	start := len(f.held)
	// Deflate shrinks nothing by more than 1,032 times, whatever the entry claims.
	claimed := int(min(e.size, uint64(len(e.stored))*1032, uint64(limit)))
	f.reserve(start+claimed+1, limit)
	for err == nil {
		f.reserve(len(f.held)+1, limit)
		var n int
		n, err = source.Read(f.held[len(f.held):min(cap(f.held), len(f.held)+step)])
		f.held = f.held[:len(f.held)+n]
		if len(f.held) > limit {
			err = errLargePart
		} else if err == nil {
			err = ctx.Err()
		}
	}
	content := f.held[start:]
	switch {
	case e.isCut && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		return content, nil
	case !errors.Is(err, io.EOF):
		return content, err
	case crc32.ChecksumIEEE(content) != e.checksum:
		return content, errChecksum
	}
	return content, nil
}

// reserve makes room for size bytes in all, and never for more than one beyond limit.
func (f *inflater) reserve(size, limit int) {
	size = min(size, limit+1)
	if size <= cap(f.held) {
		return
	}
	size = max(size, 2*cap(f.held), 64<<10)
	if size > limit/4 {
		size = limit + 1
	}
	f.held = append(make([]byte, 0, size), f.held...)
}

// readPart lends the content of a part to read.
func (d *document) readPart(name string, read func(content []byte, isCut bool)) {
	d.fail(d.ctx.Err())
	if d.err != nil {
		return
	}
	start := len(d.inflater.held)
	d.openParts = append(d.openParts, name)
	defer func() {
		d.openParts = d.openParts[:len(d.openParts)-1]
		d.inflater.held = d.inflater.held[:start]
	}()
	if len(d.openParts) > maxPartDepth {
		d.fail(errDeepParts)
		return
	}
	e := d.find(name)
	if e == nil {
		d.lack(errMissing)
		d.charge(len(name))
		return
	}
	content, err := d.inflater.inflate(d.ctx, e, maxPart)
	d.fail(err)
	d.charge(max(len(content), len(e.stored)))
	if d.err == nil {
		read(content, e.isCut)
	}
}

func (d *document) charge(size int) {
	d.inflated += max(size, minReading)
	if d.inflated > maxInflated {
		d.fail(errLargeFile)
	}
}

// readXML calls read with a scanner that has reached the root element of a part.
func (d *document) readXML(name string, read func(*scanner)) {
	d.readPart(name, func(content []byte, isCut bool) {
		d.scan(d.toUTF8(content, isCut, false), isCut, read)
	})
}

func (d *document) toUTF8(content []byte, isCut, isHTML bool) []byte {
	contentType := ""
	switch {
	case hasPrefix(content, "<\x00"), hasPrefix(content, "\xff\xfe"):
		contentType = "text/xml; charset=utf-16le"
	case hasPrefix(content, "\x00<"), hasPrefix(content, "\xfe\xff"):
		contentType = "text/xml; charset=utf-16be"
	case isCut:
		content = trimCutRune(content)
	}
	if contentType == "" && charset.ValidUTF8(content) {
		return bytes.TrimPrefix(content, []byte("\ufeff"))
	}
	if len(content) > maxConverted {
		d.fail(errLargeNonUTF8)
		return nil
	}
	var decoder charset.Decoder
	converted, _ := decoder.ToUTF8(content, contentType, "", isHTML)
	return converted
}

func trimCutRune(text []byte) []byte {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}

// resolve returns the name of the part that a reference in the part base means.
func (d *document) resolve(base, reference string) string {
	// Names can be long, and references to them many.
	d.charge(len(base) + len(reference))
	name := strings.ReplaceAll(reference, `\`, "/")
	if !strings.HasPrefix(name, "/") {
		name = path.Dir(base) + "/" + name
	}
	name = path.Clean("/" + name)[1:]
	if d.has(name) {
		return name
	}
	escaped, _, _ := strings.Cut(name, "#")
	if unescaped, err := url.PathUnescape(escaped); err == nil {
		return unescaped
	}
	return name
}
