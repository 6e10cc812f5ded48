// Package pdf reads the text of PDF files with PDFium, which runs in WebAssembly and
// sees nothing but the file.
package pdf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/warcmill/warcmill/internal/content/doctext"
)

const (
	// DefaultMemory stands in for a Limits.Memory of zero.
	DefaultMemory = 256 << 20
	// DefaultTimeout stands in for a Limits.Timeout of zero.
	DefaultTimeout = time.Minute
	// MaxText is the most text that one file may give, in bytes.
	MaxText = 16 << 20
)

// ErrRuntime means that PDFium cannot run on this machine. It says nothing of the file.
var ErrRuntime = errors.New("the PDF reader could not be started")

// Limits bound the reading of one file.
type Limits struct {
	// Memory is the most that PDFium may hold in bytes, with its copy of the file.
	Memory int64
	// Timeout does not count the time that it takes to compile PDFium.
	Timeout time.Duration
}

var header = pattern(`^(?:1\.\d|2\.0)[^\r\n%]{0,64}?(?:[\r\n]|%|\d+\s+\d+\s+obj)`)
var firstObject = pattern(`^\s*(?:%[^\r\n]*[\r\n]\s*)*\d+\s+\d+\s+obj`)
var markup = pattern(`(?i)<(?:!doctype|html|head|body|pre|code|textarea|\?xml)\b|` + "```")

// pattern compiles an expression at its first use, to keep start-up free of work.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Is reports whether head is the start of a PDF file. Servers put stray bytes before
// some files, so the header may start anywhere in the first 1,024 bytes.
func Is(head []byte) bool {
	const reach = 1024
	before, after, found := bytes.Cut(head[:min(len(head), reach+128)], []byte("%PDF-"))
	if !found || len(before) > reach || !header().Match(after) {
		return false
	}
	if len(bytes.Trim(before, whiteSpace+"\ufeff")) == 0 {
		return true
	}
	// A page that quotes a header has no object after it, or has markup before it.
	return !markup().Match(before) && firstObject().Match(after[len("1.0"):])
}

// A Reader reads one file at a time. Its zero value is ready for use.
type Reader struct {
	memory linearMemory
}

// Close releases the memory that the Reader keeps between files.
func (r *Reader) Close() {
	r.memory.release()
}

// Read returns what a file says. The first call in a process compiles PDFium, or loads
// it from the cache.
func (r *Reader) Read(ctx context.Context, data []byte, limits Limits) (doctext.Result, error) {
	limits.Memory = cmp.Or(max(limits.Memory, 0), DefaultMemory)
	limits.Timeout = cmp.Or(max(limits.Timeout, 0), DefaultTimeout)
	engine, err := sharedEngine(ctx)
	if err != nil {
		return doctext.Result{}, err
	}
	timed, cancel := context.WithTimeout(ctx, limits.Timeout)
	defer cancel()
	result, err := r.read(timed, engine, data, limits.Memory)
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(err, errMemory):
		err = fmt.Errorf("%w of %s", errMemory, humanize.IBytes(uint64(limits.Memory)))
	case timed.Err() != nil:
		err = fmt.Errorf("the PDF takes longer than the time limit of %s", limits.Timeout)
	}
	return doctext.Result{}, err
}

func (r *Reader) read(ctx context.Context, engine engine, data []byte, memory int64) (doctext.Result, error) {
	if int64(len(data)) > memory {
		return doctext.Result{}, errMemory
	}
	file := source{data: data, isCut: isCut(data)}
	// The objects of an encrypted file cannot be read without its key.
	isRebuilt := file.isCut && !isEncrypted(data)
	pages := 0
	if isRebuilt {
		file.data, pages = rebuild(ctx, data)
	}
	if ctx.Err() != nil {
		return doctext.Result{}, ctx.Err()
	}
	var result doctext.Result
	err := engine.run(ctx, &r.memory, memory, func(library *library) (err error) {
		result, err = extract(library, file)
		return err
	})
	isEmpty := errors.Is(err, errBroken) || errors.Is(err, doctext.ErrScanned) || err == nil && result.Text == ""
	if file.isCut && isEmpty {
		return result, doctext.ErrTruncated
	}
	if err != nil {
		return result, err
	}
	if isRebuilt {
		result.Pages = pages
	}
	result.IsSalvaged = result.IsSalvaged || file.isCut
	fillFromXMP(&result, data)
	return result, nil
}

// firstLine drops the stack of WebAssembly functions from the runtime's errors.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
