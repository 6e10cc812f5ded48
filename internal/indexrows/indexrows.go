// Package indexrows writes the rows of an index, as CDX(J) or as any table.
package indexrows

import (
	"bufio"
	"cmp"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/table"
)

// The formats beyond those of package table. Each may be followed by ".gz".
const (
	CDXJ  table.Format = "cdxj"
	CDX11 table.Format = "cdx11"
)

// ParseLineFormat returns the format of lines that a name or a file's ending stands
// for, or "".
func ParseLineFormat(name string) table.Format {
	name, gzipped := strings.CutSuffix(strings.ToLower(strings.TrimSpace(name)), ".gz")
	format := map[string]table.Format{"cdxj": CDXJ, "cdx11": CDX11, "cdx": CDX11}[name[strings.LastIndexByte(name, '.')+1:]]
	if format != "" && gzipped {
		format += ".gz"
	}
	return format
}

// Speller returns what makes the lines of a format, or CDXJ if it has none.
func Speller(format table.Format) func(*cdxindex.Capture, []byte) []byte {
	if strings.HasPrefix(string(format), string(CDX11)) {
		return (*cdxindex.Capture).AppendCDX11
	}
	return (*cdxindex.Capture).AppendCDXJ
}

// Writer writes rows.
type Writer interface {
	// Write takes a capture, and the id of its crawl if it has one.
	Write(c *cdxindex.Capture, crawl string) error
	// WriteLine takes what the format's Speller made.
	WriteLine(line []byte) error
	Flush() error
	// Close completes the output, and leaves the underlying writer open.
	Close() error
}

// NewWriter returns a Writer. A Width in opts says that w is a terminal.
func NewWriter(w io.Writer, format table.Format, opts table.Options) (Writer, error) {
	if ParseLineFormat(string(format)) == "" {
		return newCellWriter(w, format, opts)
	}
	lines := &lineWriter{spell: Speller(format), terminal: opts.Width > 0}
	if strings.HasSuffix(string(format), ".gz") {
		lines.deflater = gzip.NewWriter(w)
		w = lines.deflater
	}
	lines.Writer = bufio.NewWriterSize(w, 64<<10)
	if strings.HasPrefix(string(format), string(CDX11)) {
		_, _ = lines.WriteString(cdxindex.CDX11Header) // an error shows at Flush
	}
	return lines, nil
}

type lineWriter struct {
	*bufio.Writer
	deflater *gzip.Writer
	spell    func(*cdxindex.Capture, []byte) []byte
	terminal bool
}

func (w *lineWriter) Write(c *cdxindex.Capture, _ string) error {
	return w.WriteLine(w.spell(c, w.AvailableBuffer()))
}

func (w *lineWriter) WriteLine(line []byte) error {
	if w.terminal {
		line = []byte(safetext.Line(string(line[:len(line)-1])) + "\n")
	}
	_, err := w.Writer.Write(line)
	return err
}

func (w *lineWriter) Close() error {
	if w.deflater == nil {
		return w.Flush()
	}
	return cmp.Or(w.Flush(), w.deflater.Close())
}
