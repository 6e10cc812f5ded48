package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/watjson"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/internal/input/pass"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/warc"
)

// RecordPart is what is shown of a record.
type RecordPart int

// The parts.
const (
	Whole   RecordPart = iota
	Headers            // of the record, and of the HTTP message in it
	Payload            // decoded
)

// sniffSize is how much of a body tells text from binary.
const sniffSize = 1024

// printer writes a part of each record.
type printer struct {
	file     *pass.File
	dst      io.Writer
	part     RecordPart
	terminal *safetext.Writer // nil for other destinations
	whole    *warc.Writer
}

func newPrinter(file *pass.File, dst io.Writer, part RecordPart, terminal bool) *printer {
	p := &printer{file: file, dst: dst, part: part}
	if terminal {
		p.terminal = safetext.NewWriter(dst)
		p.dst = &lineEnds{w: p.terminal}
	}
	p.whole = warc.NewWriter(p.dst, &warc.WriterOptions{Compression: warc.Uncompressed, TempDir: file.TmpDir})
	return p
}

// record shows nothing of a record that is damaged.
func (p *printer) record(rec *warc.Record) (err error) {
	switch {
	case p.part == Headers:
		err = p.headers(rec)
	case p.part == Payload:
		err = p.payload(rec)
	case p.terminal != nil && isBinary(bufio.NewReader(contentOf(rec, message.Payload))):
		err = p.headers(rec)
		if err == nil {
			_, err = fmt.Fprintf(p.dst, "[binary content in a block of %s is not shown; use --payload, -o or a pipe]\n\n", account.Bytes(rec.Size()))
		}
	default:
		_, err = p.whole.Copy(rec)
	}
	if err != nil || p.terminal == nil {
		return err
	}
	return p.terminal.Close()
}

func (p *printer) headers(rec *warc.Record) error {
	text, err := rec.Header().AppendText([]byte(rec.Version() + "\r\n"))
	if err != nil {
		return err
	}
	text = append(text, "\r\n"...)
	if m := messageOf(rec); m != nil {
		first, err := bufio.NewReader(rec.Block()).ReadBytes('\n')
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return err
		}
		text = append(append(text, bytes.TrimRight(first, "\r\n")...), "\r\n"...)
		if text, err = m.Header().AppendText(text); err != nil {
			return err
		}
		text = append(text, "\r\n"...)
	}
	if _, err := rec.Finish(); err != nil {
		return err
	}
	_, err = p.dst.Write(text)
	return err
}

func (p *printer) payload(rec *warc.Record) (err error) {
	if rec.Size() > lend.MaxBlock {
		if rec, err = rec.Keep(); err != nil {
			return err
		}
	}
	content := contentOf(rec, message.Decoded)
	if p.terminal != nil {
		buffered := bufio.NewReader(content)
		content = buffered
		if isBinary(buffered) {
			return account.Halt(account.Usagef("the payload at offset %d of %s is binary, and not for a terminal; use {output} or a pipe", rec.Offset(), p.file.Describe()))
		}
	}
	if _, err := io.Copy(p.dst, content); errors.Is(err, warc.ErrTooLarge) {
		return account.Errorf("payload at offset %d: %w; without {payload} it comes as stored", rec.Offset(), err)
	} else if err != nil {
		return err
	}
	if m := messageOf(rec); m != nil && m.Truncated() {
		p.file.Warn(fmt.Errorf("the payload at offset %d of %s was probably cut short when it was captured", rec.Offset(), p.file.Describe()))
	}
	if watjson.Holds(rec) {
		_, err = io.WriteString(p.dst, "\n") // This makes JSON lines of a WAT file.
	}
	return err
}

// message is an HTTP request or response.
type message interface {
	Header() *warc.Header
	Payload() io.Reader
	Decoded() io.Reader
	Truncated() bool
}

// messageOf returns nil if the block is not HTTP.
func messageOf(rec *warc.Record) message {
	if resp, err := rec.Response(); err == nil {
		return resp
	}
	if req, err := rec.Request(); err == nil {
		return req
	}
	return nil
}

// contentOf returns the body of a record's HTTP message, or else its block.
func contentOf(rec *warc.Record, body func(message) io.Reader) io.Reader {
	if m := messageOf(rec); m != nil {
		return body(m)
	}
	return rec.Block()
}

// isBinary goes by bytes that text does not have. An escape alone is no sign,
// since text with one is shown safely.
func isBinary(content *bufio.Reader) bool {
	start, _ := content.Peek(sniffSize) // the next read gives the error
	return bytes.ContainsAny(start, "\x00\x01\x02\x03\x04\x05\x06\x1f") || bytes.HasPrefix(start, []byte("%PDF-"))
}

// lineEnds drops the CR of each CRLF, which a terminal would be shown as \r.
type lineEnds struct {
	w       io.Writer
	afterCR bool
}

func (l *lineEnds) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	text := p
	if l.afterCR {
		text = append([]byte{'\r'}, p...)
	}
	text, l.afterCR = bytes.CutSuffix(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"))
	_, err := l.w.Write(text)
	return len(p), err
}
