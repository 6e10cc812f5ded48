package commoncrawl

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/warcmill/warcmill/internal/decode/unpack"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/store"
)

// eachEntry calls visit for each line that names a file, and counts those that
// name directories. It is an error if there is no file.
func eachEntry(data []byte, visit func(entry string) error) (directories int, err error) {
	var text io.Reader = bytes.NewReader(data)
	for range 2 { // a server may have added a second layer of compression
		if text, err = unpack.Text(text); err != nil {
			return 0, fmt.Errorf("the listing is damaged: %w", err)
		}
	}
	// This decodes UTF-16, and drops a byte-order mark.
	text = transform.NewReader(text, unicode.BOMOverride(transform.Nop))
	limited := &io.LimitedReader{R: text, N: maxListingSize + 1}
	lines, files := bufio.NewScanner(limited), 0
	lines.Split(splitLines)
	for number := 1; lines.Scan() && lines.Err() == nil; number++ {
		entry := strings.Trim(lines.Text(), " \t\"'\ufeff\u00a0")
		switch {
		case entry == "" || entry[0] == '#':
		case !utf8.ValidString(entry) || safetext.Line(entry) != entry || strings.ContainsAny(entry[:1], "<{[") || strings.HasPrefix(entry, "WARC/"):
			return 0, fmt.Errorf("line %d is not the name of a file, so this is no listing: %.40q", number, store.Redact(entry))
		case strings.HasSuffix(entry, "/"):
			directories++
		default:
			if err := visit(entry); err != nil {
				return 0, fmt.Errorf("line %d: %w", number, err)
			}
			files++
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return 0, errors.New("a line is longer than 64 KiB, so this is no listing")
	case lines.Err() != nil:
		return 0, fmt.Errorf("the listing is cut or damaged: %w", lines.Err())
	case limited.N == 0:
		return 0, errTooLarge
	case files == 0 && directories > 0:
		return 0, errors.New("it lists directories; use a listing of files, such as warc.paths.gz")
	case files == 0:
		return 0, errors.New("the listing is empty")
	}
	return directories, nil
}

// splitLines ends a line at LF, CRLF or CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}
