package joblist

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// lookup is os.LookupEnv.
type lookup func(name string) (value string, isSet bool)

var (
	errExpansion = errors.New("only $NAME and ${NAME} are replaced; put other text with $ or ` in single quotes")
	errOpenQuote = errors.New("a quote is not closed")

	variable = regexp.MustCompile(`^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})`)
	// otherExpansion matches what else a shell would replace. Any other $ stands for itself.
	otherExpansion = regexp.MustCompile("^(?:`|\\$[-0-9@*#?$!({])")
	home           = regexp.MustCompile(`^~(?:/|\s|$)`)
)

const (
	blanks    = " \t\r"
	operators = "|&;<>()"
)

// splitter holds what is left of a line.
type splitter struct {
	rest      string
	variables lookup
	word      strings.Builder
}

// split divides a line into words, and replaces variables and ~. It runs no command and matches
// no file names, and a variable whose value has spaces stays in one piece.
func split(text string, variables lookup) (words []string, err error) {
	s := &splitter{rest: text, variables: variables}
	for {
		s.rest = strings.TrimLeft(s.rest, blanks)
		if s.rest == "" || s.rest[0] == '#' {
			return words, nil
		}
		if err := s.readWord(); err != nil {
			return nil, err
		}
		words = append(words, s.word.String())
	}
}

func (s *splitter) readWord() (err error) {
	s.word.Reset()
	if directory, isSet := s.variables("HOME"); isSet && home.MatchString(s.rest) {
		s.word.WriteString(directory)
		s.rest = s.rest[len("~"):]
	}
	for err == nil && s.rest != "" && strings.IndexByte(blanks, s.rest[0]) < 0 {
		switch c := s.rest[0]; {
		case c == '\'':
			err = s.readSingleQuoted()
		case c == '"':
			err = s.readDoubleQuoted()
		case strings.IndexByte(operators, c) >= 0:
			err = fmt.Errorf("%q means something to a shell; quote it", c)
		default:
			err = s.readUnit(` '"`)
		}
	}
	return err
}

func (s *splitter) readSingleQuoted() error {
	quoted, rest, isClosed := strings.Cut(s.rest[1:], "'")
	if !isClosed {
		return errOpenQuote
	}
	s.word.WriteString(quoted)
	s.rest = rest
	return nil
}

func (s *splitter) readDoubleQuoted() error {
	for s.rest = s.rest[1:]; s.rest != ""; {
		if s.rest[0] == '"' {
			s.rest = s.rest[1:]
			return nil
		}
		if err := s.readUnit("\"\\$`"); err != nil {
			return err
		}
	}
	return errOpenQuote
}

// readUnit reads a byte, an escape or a variable. A backslash stays unless one of
// escaped follows, since patterns and Windows paths need it.
func (s *splitter) readUnit(escaped string) error {
	size := 1
	switch c := s.rest[0]; {
	case c == '\\' && len(s.rest) > 1 && strings.IndexByte(escaped, s.rest[1]) >= 0:
		s.rest = s.rest[1:]
	case c == '\\':
		size = min(2, len(s.rest))
	case c == '$' || c == '`':
		if match := variable.FindStringSubmatch(s.rest); match != nil {
			s.rest = s.rest[len(match[0]):]
			return s.addVariable(match[1] + match[2])
		}
		if otherExpansion.MatchString(s.rest) {
			return errExpansion
		}
	}
	s.word.WriteString(s.rest[:size])
	s.rest = s.rest[size:]
	return nil
}

func (s *splitter) addVariable(name string) error {
	value, isSet := s.variables(name)
	if !isSet {
		return fmt.Errorf("the variable %s is not set", name)
	}
	s.word.WriteString(value)
	return nil
}
