package htmlscan

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

type vector struct {
	Description, Input, LastStartTag string
	Output                           [][]json.RawMessage
	InitialStates                    []string
	DoubleEscaped                    bool
}

var vectorModes = map[string]Mode{
	"Data state": Normal, "RCDATA state": RCDATA, "RAWTEXT state": RawText,
	"Script data state": ScriptData, "PLAINTEXT state": PlainText,
}

var (
	doubleEscape  = regexp.MustCompile(`\\u[0-9A-Fa-f]{4}`)
	loneSurrogate = regexp.MustCompile(`\\u[dD][89A-Fa-f]`)
)

func (v *vector) unescape(s string) string {
	if !v.DoubleEscaped {
		return s
	}
	return doubleEscape.ReplaceAllStringFunc(s, func(escape string) string {
		r, _ := strconv.ParseUint(escape[2:], 16, 16)
		return string(utf16.Decode([]uint16{uint16(r)}))
	})
}

func parseJSON[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(data, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func (v *vector) want(t *testing.T) (list tokenList) {
	for _, fields := range v.Output {
		data := v.unescape(parseJSON[string](t, fields[1]))
		switch parseJSON[string](t, fields[0]) {
		case "Character":
			list.addText(data)
		case "Comment":
			list = append(list, token{kind: Comment, data: data})
		case "DOCTYPE":
			list = append(list, token{kind: Doctype, data: data})
		case "EndTag":
			list = append(list, token{kind: EndTag, data: data})
		case "StartTag":
			var attrs []string
			for name, value := range parseJSON[map[string]string](t, fields[2]) {
				attrs = append(attrs, v.unescape(name)+"="+v.unescape(value))
			}
			list.addStartTag(data, attrs, len(fields) > 3)
		}
	}
	return list
}

// got scans the vector's input from the given state. The vectors test the
// tokenizer alone, so no start tag may change its state.
func (v *vector) got(state string) (list tokenList) {
	var s Scanner
	input := v.unescape(v.Input)
	if state == "CDATA section state" {
		s.Reset([]byte("<svg><![CDATA[" + input))
		s.Next()
	} else {
		s.Reset([]byte(input))
		s.nextMode, s.endName = vectorModes[state], v.LastStartTag
		if s.endName == "" {
			s.endName = "none"
		}
	}
	for s.Next() {
		list.addStep(&s)
		s.nextMode = Normal
	}
	return list
}

func TestHTML5LibVectors(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "vectors/html5lib/tokenizer"), "*.test"))
	ran := 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range parseJSON[struct{ Tests []vector }](t, data).Tests {
			if v.DoubleEscaped && loneSurrogate.MatchString(v.Input) {
				continue // UTF-8 cannot hold these
			}
			if v.InitialStates == nil {
				v.InitialStates = []string{"Data state"}
			}
			for _, state := range v.InitialStates {
				ran++
				if got, want := v.got(state), v.want(t); !slices.Equal(got, want) {
					t.Errorf("%s, %s: %q\n got %v\nwant %v", v.Description, state, v.Input, got, want)
				}
			}
		}
	}
	if t.Logf("%d cases", ran); ran < 7000 {
		t.Errorf("only %d cases ran", ran)
	}
}

// A token is the standard's token in comparable form. Text has kind None, and
// a doctype only its name.
type token struct {
	kind        Kind
	data, attrs string
	selfClosing bool
}

func (t token) String() string {
	return fmt.Sprintf("{%d %.200q %.200q %v}", t.kind, t.data, t.attrs, t.selfClosing)
}

type tokenList []token

func (l *tokenList) addText(text string) {
	if n := len(*l); n > 0 && (*l)[n-1].kind == None {
		(*l)[n-1].data += text
	} else if text != "" {
		*l = append(*l, token{data: text})
	}
}

func (l *tokenList) addStartTag(name string, attrs []string, selfClosing bool) {
	slices.Sort(attrs)
	*l = append(*l, token{StartTag, name, strings.Join(attrs, "\x00"), selfClosing})
}

func (l *tokenList) addDoctype(data string) {
	data = strings.TrimLeft(data, " \t\n\f")
	name := []byte(data)[:until([]byte(data), 0, space)]
	*l = append(*l, token{kind: Doctype, data: string(appendName(nil, name))})
}

// attrsOf lists what readAttr finds in a start tag. Of repeats, the first counts.
func attrsOf(s *Scanner) map[string]Value {
	if s.kind != StartTag {
		return nil
	}
	attrs := map[string]Value{}
	for i := s.firstAttr(); i < s.end-1; {
		nameEnd, from, to, next := readAttr(s.src, i)
		if name := string(appendName(nil, s.src[i:nameEnd])); attrs[name] == nil {
			attrs[name] = s.src[from:to]
		}
		i = skip(s.src, next, space|slash)
	}
	return attrs
}

func (l *tokenList) addStep(s *Scanner) {
	l.addText(string(s.AppendText(nil)))
	switch data := string(s.AppendData(nil)); s.Kind() {
	case CDATA:
		l.addText(data)
	case Comment:
		*l = append(*l, token{kind: Comment, data: data})
	case Doctype:
		l.addDoctype(data)
	case EndTag:
		*l = append(*l, token{kind: EndTag, data: string(s.AppendName(nil))})
	case StartTag:
		var attrs []string
		for name, value := range attrsOf(s) {
			attrs = append(attrs, name+"="+string(value.Append(nil)))
		}
		l.addStartTag(string(s.AppendName(nil)), attrs, s.SelfClosing())
	}
}
