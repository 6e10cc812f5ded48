package rulefile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/decode/sniff"
)

// An entry is a key, with the scalars of its value in order however its lists are nested.
type entry struct {
	key    string
	line   int
	values []string
}

// A yamlParser reads the part of YAML that rule files need: one mapping of scalars and
// lists, in block or flow style. A general library would add much to the program's size.
type yamlParser struct {
	rest    string
	line    int
	depth   int // of flow lists
	entries []entry
}

func parseYAML(content []byte) ([]entry, error) {
	if wide := sniff.WideEncoding(string(content[:min(len(content), sniff.HeadSize)])); wide != nil {
		var err error
		content, err = wide.NewDecoder().Bytes(content)
		if err != nil {
			return nil, err
		}
	}
	if !utf8.Valid(content) {
		return nil, errors.New("it is not text in UTF-8")
	}
	text := strings.TrimPrefix(string(content), "\ufeff")
	p := yamlParser{rest: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text) + "\n"}
	for p.rest != "" {
		p.line++
		if err := p.readLine(); err != nil {
			return nil, fmt.Errorf("line %d: %w", p.line, err)
		}
	}
	if p.depth > 0 {
		return nil, errors.New("a [ is not closed")
	}
	return p.entries, nil
}

func (p *yamlParser) readLine() error {
	line, after, _ := strings.Cut(p.rest, "\n")
	if strings.TrimSpace(line) == "---" {
		p.rest = after
		return nil
	}
	if p.depth == 0 && !strings.ContainsRune(" \t\n#-", rune(p.rest[0])) {
		key, _, found := strings.Cut(line, ":")
		if !found {
			return errors.New(`expected "key: value"`)
		}
		p.rest = p.rest[len(key)+1:]
		key = strings.Trim(key, ` "'`)
		if slices.ContainsFunc(p.entries, func(e entry) bool { return e.key == key }) {
			return fmt.Errorf("%.40q is there twice", key)
		}
		if len(p.entries) == maxKeys {
			return errors.New("there are too many keys for a rule file")
		}
		p.entries = append(p.entries, entry{key: key, line: p.line})
	}
	return p.readValues()
}

const maxKeys = 100

// readValues reads to the end of the line.
func (p *yamlParser) readValues() error {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t")
		switch first := p.rest[0]; {
		case first == '\n', first == '#':
			_, p.rest, _ = strings.Cut(p.rest, "\n")
			return nil
		case len(p.entries) == 0:
			return errors.New(`expected "key: value"`)
		case first == '[':
			p.depth++
		case first == ']' && p.depth > 0:
			p.depth--
		case first == ',' && p.depth > 0, first == '-' && p.rest[1] <= ' ':
		default:
			value, err := p.readScalar()
			if err != nil {
				return err
			}
			last := &p.entries[len(p.entries)-1]
			last.values = append(last.values, value)
			continue
		}
		p.rest = p.rest[1:]
	}
}

func (p *yamlParser) readScalar() (string, error) {
	if p.rest[0] == '"' || p.rest[0] == '\'' {
		return p.readQuoted()
	}
	end := 1
	for !p.endsPlain(end) {
		end++
	}
	value := strings.TrimRight(p.rest[:end], " \t")
	p.rest = p.rest[end:]
	if strings.Contains(value, ": ") {
		return "", fmt.Errorf("the key in %.40q must start its line", value)
	}
	return value, nil
}

func (p *yamlParser) endsPlain(at int) bool {
	b := p.rest[at]
	return b == '\n' || b == '#' && p.rest[at-1] <= ' ' || p.depth > 0 && (b == ',' || b == ']')
}

// escapes are those of YAML that Go lacks.
var escapes = map[byte]rune{'0': 0, 'e': 0x1b, ' ': ' ', '/': '/', 'N': 0x85, '_': 0xa0, 'L': 0x2028, 'P': 0x2029}

func (p *yamlParser) readQuoted() (string, error) {
	quote, rest := p.rest[0], p.rest[1:]
	var value []byte
	for rest != "" && rest[0] != '\n' {
		switch {
		case quote == '\'' && strings.HasPrefix(rest, "''"):
			value = append(value, quote)
			rest = rest[2:]
		case rest[0] == quote:
			p.rest = rest[1:]
			return string(value), nil
		case quote == '\'' || rest[0] != '\\':
			value = append(value, rest[0])
			rest = rest[1:]
		case rest[1] == '\n': // The value goes on in the next line.
			p.line++
			rest = strings.TrimLeft(rest[2:], " \t")
		default:
			r, tail, err := unescape(rest)
			if err != nil {
				return "", err
			}
			value = utf8.AppendRune(value, r)
			rest = tail
		}
	}
	return "", errors.New("a quote is not closed")
}

func unescape(text string) (r rune, rest string, err error) {
	if r, ok := escapes[text[1]]; ok {
		return r, text[2:], nil
	}
	r, _, rest, err = strconv.UnquoteChar(text, '"')
	if err != nil {
		return 0, "", fmt.Errorf("bad escape at %.6q", text)
	}
	return r, rest, nil
}
