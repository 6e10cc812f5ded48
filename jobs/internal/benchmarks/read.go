package benchmarks

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/jobs/internal/shingle"
)

var (
	jsonStart  = regexp.MustCompile(`^\s*(\{\s*"|\[\s*[{\["])`)
	tableName  = regexp.MustCompile(`(?i)\.[ct]sv(\.\w+)?$`)
	separators = []rune{'\t', ';', ',', '|'}
)

// Read takes the texts of a file: every string of JSON or JSON lines, every cell of CSV
// or TSV, or else every line and paragraph.
func Read(name string, data []byte) (*Index, error) {
	r := reader{index: &Index{lengths: map[uint64]uint64{}}}
	text, err := asUTF8(name, data)
	switch {
	case err != nil:
		return nil, err
	case jsonStart.Match(text):
		err = r.readJSON(text)
	case tableName.MatchString(name):
		err = r.readTable(text)
	default:
		r.readLines(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(r.index.hashes) == 0 {
		return nil, fmt.Errorf("%s has no text of %d words or more, so nothing would be dropped", name, LeastWords)
	}
	r.index.seal()
	return r.index, nil
}

// asUTF8 leaves JSON as it is, since that may be one line of any length.
func asUTF8(name string, data []byte) ([]byte, error) {
	if jsonStart.Match(data) && json.Valid(data) {
		return data, nil
	}
	var text []byte
	last := 0
	err := userlist.AllLines(name, bytes.NewReader(data), func(line userlist.Line, _ bool) {
		text = append(text, strings.Repeat("\n", line.Number-last)...)
		text = append(text, line.Text...)
		last = line.Number
	})
	return bytes.TrimPrefix(text, []byte("\n")), err
}

type reader struct {
	index *Index
	words shingle.Words
	// isUsed says that the entry in hand has a text which is long enough.
	isUsed bool
}

func (r *reader) add(text []byte) {
	r.words.Split(text)
	r.isUsed = r.index.add(&r.words) || r.isUsed
}

func (r *reader) endEntry() {
	if !r.isUsed {
		r.index.Unused++
	}
	r.isUsed = false
}

func (r *reader) readJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	entryDepth := 0
	if bytes.TrimSpace(text)[0] == '[' {
		entryDepth = 1
	}
	for depth := 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && depth == 0 {
			return nil
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:decoder.InputOffset()], []byte("\n")), err)
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
			continue
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if value, isString := token.(string); isString {
			r.add([]byte(value))
		}
		if depth == entryDepth {
			r.endEntry()
		}
	}
}

func (r *reader) readTable(text []byte) error {
	rows := csv.NewReader(bytes.NewReader(text))
	rows.Comma = separatorOf(text)
	rows.LazyQuotes = true
	rows.FieldsPerRecord = -1
	for isFirst := true; ; isFirst = false {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, cell := range cells {
			r.add([]byte(cell))
		}
		// A line that is one text may have commas without quotes around it.
		r.add([]byte(strings.Join(cells, " ")))
		r.isUsed = r.isUsed || isFirst // That may be a header.
		r.endEntry()
	}
}

// separatorOf returns the one that is most often outside quotes near the start. A tab
// or a semicolon on every line wins, since commas are also part of prose.
func separatorOf(text []byte) rune {
	const sampleSize = 64 << 10
	sample := text[:min(len(text), sampleSize)]
	counts, inQuotes := map[rune]int{}, false
	for _, c := range string(sample) {
		inQuotes = inQuotes != (c == '"')
		if !inQuotes {
			counts[c]++
		}
	}
	for _, separator := range separators {
		if 2*counts[separator] > counts['\n'] {
			return separator
		}
	}
	return ','
}

func (r *reader) readLines(text []byte) {
	for paragraph := range bytes.SplitSeq(text, []byte("\n\n")) {
		// Its lines are texts of their own, or else one that was wrapped.
		for line := range bytes.Lines(bytes.TrimSpace(paragraph)) {
			r.add(line)
			r.endEntry()
		}
		r.words.Split(paragraph)
		r.index.add(&r.words)
	}
}
