package warc

import (
	"bytes"
	"fmt"
	"strings"
)

// Response is the HTTP response in a record. It is parsed leniently, since an
// archive holds whatever a server sent. Its status and header stay valid for
// ever; its body lasts as long as the record's block.
type Response struct {
	message
	status int
	reason string
}

// Request is the HTTP request in a record, on the same terms as Response.
type Request struct {
	message
	method, target string
}

// Status returns the status code, or 0 if the status line has none.
func (r *Response) Status() int { return r.status }

// Reason returns the text after the status code.
func (r *Response) Reason() string { return r.reason }

// Method returns the request's method.
func (r *Request) Method() string { return r.method }

// Target returns the request's target, usually a path and query.
func (r *Request) Target() string { return r.target }

// Response returns the HTTP response in a response or revisit record. For any
// other record, or a block that is not HTTP, it returns ErrNotHTTP.
func (r *Record) Response() (*Response, error) {
	if r.response != nil {
		return r.response, nil
	}
	if kind := r.Type(); kind != TypeResponse && kind != TypeRevisit {
		return nil, ErrNotHTTP
	}
	if r.stale {
		return nil, ErrStale
	}
	line := firstLine(r.data)
	if !isStatusLine(line) {
		return nil, ErrNotHTTP
	}
	resp := new(Response)
	if err := resp.parse(r); err != nil {
		return nil, err
	}
	rest := resp.startLine
	if !isDigit(rest[0]) {
		resp.proto, rest = cutWord(rest)
	}
	resp.reason = rest
	if n := len(rest) - len(strings.TrimLeft(rest, "0123456789")); 0 < n && n <= 3 {
		resp.status, resp.reason = int(parseLength(rest[:n])), trimSpace(rest[n:])
	}
	r.response = resp
	return resp, nil
}

// Request returns the HTTP request in a request record. For any other record,
// or a block that is not HTTP, it returns ErrNotHTTP.
func (r *Record) Request() (*Request, error) {
	if r.Type() != TypeRequest {
		return nil, ErrNotHTTP
	}
	if r.stale {
		return nil, ErrStale
	}
	if !isRequestLine(firstLine(r.data)) {
		return nil, ErrNotHTTP
	}
	req := new(Request)
	if err := req.parse(r); err != nil {
		return nil, err
	}
	req.method, req.target = cutWord(req.startLine)
	if i := strings.LastIndex(req.target, " HTTP/"); i >= 0 {
		req.target, req.proto = trimSpace(req.target[:i]), req.target[i+1:]
	}
	return req, nil
}

func cutWord(s string) (word, rest string) {
	if i := strings.IndexAny(s, " \t"); i >= 0 {
		return s[:i], trimSpace(s[i:])
	}
	return s, ""
}

// leadingSpace returns the length of the white space before a start line.
func leadingSpace(block []byte) (n int) {
	for n < min(len(block), 16) && isSpace(block[n]) {
		n++
	}
	return n
}

// firstLine returns a block from its start line on.
func firstLine(block []byte) []byte { return block[leadingSpace(block):min(len(block), maxHeader)] }

func isStatusLine(b []byte) bool {
	if len(b) > 4 && bytes.EqualFold(b[:4], []byte("HTTP")) && (b[4] == '/' || b[4] == ' ') || hasPrefix(b, "ICY ") {
		return true
	}
	// Without a version, it takes a field on the next line to tell it from text.
	if len(b) < 4 || parseLength(b[:3]) < 100 || !isSpace(b[3]) {
		return false
	}
	_, next, _ := bytes.Cut(b, []byte("\n"))
	name, _, ok := bytes.Cut(next, []byte(":"))
	return ok && len(name) < 64 && field{name: string(name)}.check() == nil || hasPrefix(next, crlf)
}

func isRequestLine(b []byte) bool {
	line, _, _ := bytes.Cut(b, []byte("\n"))
	method, target, _ := bytes.Cut(line, []byte(" "))
	return len(method) > 0 && len(target) > 0 &&
		(bytes.Contains(target, []byte(" HTTP/")) || len(bytes.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-")) == 0)
}

// headEnd returns where the blank line after an HTTP head starts and ends, or
// -1 twice if there is none.
func headEnd(b []byte) (blank, body int) {
	for i := leadingSpace(b); ; {
		n := bytes.IndexByte(b[i:], '\n')
		if n < 0 {
			return -1, -1
		}
		blank = i + n + 1
		i = blank
		for i < len(b) && b[i] == '\r' {
			i++
		}
		if i < len(b) && b[i] == '\n' {
			return blank, i + 1
		}
	}
}

// finalHead returns where the response starts that follows any interim ones,
// such as 100 Continue.
func finalHead(block []byte) (start int) {
	for {
		line := firstLine(block[start:])
		const code = len("HTTP/1.1 ")
		if !hasPrefix(line, "HTTP/1.1 10") || hasPrefix(line[code:], "101") {
			return start
		}
		_, body := headEnd(block[start:])
		if body < 0 || !hasPrefix(block[start+body:], "HTTP/") {
			return start
		}
		start += body
	}
}

var errLongHead = fmt.Errorf("HTTP header %w of %d MiB", ErrTooLarge, maxHeader>>20)

// parse splits the block of rec into start line, header and body.
func (m *message) parse(rec *Record) error {
	block := rec.data[:min(len(rec.data), maxHeader)]
	start := finalHead(block)
	blank, body := headEnd(block[start:])
	if body < 0 {
		if int64(len(block)) < rec.size {
			return errLongHead
		}
		blank, body, m.openHead = len(block)-start, len(block)-start, true
	}
	head := string(block[start+leadingSpace(block[start:]) : start+blank])
	line, fields, _ := strings.Cut(head, "\n")
	m.rec, m.startLine, m.header.text, m.headSize = rec, trimSpace(line), terminated(fields), start+body
	m.bodyStart = m.headSize
	// CC-MAIN-2018-34 has a blank line too many.
	if hasPrefix(rec.data[m.headSize:], crlf) && parseLength(m.header.Get(fieldLength)) == m.storedSize()-2 {
		m.bodyStart += len(crlf)
	}
	return nil
}
