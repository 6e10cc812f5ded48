package filter

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/warcmill/warcmill/internal/account"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/page"
)

// Value is a compiled expression over a capture. It is safe for concurrent use.
type Value struct {
	program  *vm.Program
	fields   []field // those that the expression mentions
	machines sync.Pool
}

// machine holds the state of one evaluation, which goroutines cannot share.
type machine struct {
	vm.VM
	env env
}

// CompileValue checks an expression whose result is wanted as text. Its errors
// are usage errors.
func CompileValue(source string) (*Value, error) {
	v, err := compile(source)
	if err != nil {
		return nil, err
	}
	if t := v.program.Node().Type(); nameOf(v.program.Node()) == "$env" || t != nil && (t.Kind() == reflect.Func || t.Kind() == reflect.Map) {
		return nil, fmt.Errorf("%q gives no text, number, date or list", source)
	}
	return v, nil
}

func compileCondition(source string) (*Value, error) {
	v, err := compile(source)
	if err != nil {
		return nil, err
	}
	if t := v.program.Node().Type(); t == nil || t.Kind() != reflect.Bool {
		return nil, fmt.Errorf("%q is not a condition, which is true or false, such as status == 200", source)
	}
	return v, nil
}

func compile(source string) (*Value, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	r := rewriter{names: map[string]bool{}}
	// now() would make a resumed run differ from an undisturbed one.
	program, err := expr.Compile(source, expr.Env(&env{}), expr.Patch(&r), expr.DisableBuiltin("now"))
	if r.err != nil {
		return nil, r.err
	}
	if err != nil {
		return nil, oneLine(err)
	}
	v := &Value{program: program}
	for _, f := range fields {
		if r.names[f.name] || r.names["$env"] {
			v.fields = append(v.fields, f)
		}
	}
	v.machines.New = func() any {
		m := new(machine)
		m.env.Header = m.env.header
		m.env.Headers = m.env.headers
		return m
	}
	return v, nil
}

// unknownName comes before the name in the library's message.
const unknownName = "unknown name "

func isSQLNull(at *file.Error) bool {
	return strings.EqualFold(at.Message, unknownName+"null") || strings.Contains(at.Message, `Identifier("is")`)
}

// oneLine replaces the library's drawing of where an error is.
func oneLine(err error) error {
	at, ok := errors.AsType[*file.Error](err)
	if !ok {
		return errors.New(safetext.Line(err.Error()))
	}
	message := fmt.Sprintf("%s, at character %d", safetext.Line(at.Message), at.From+1)
	switch {
	case isSQLNull(at):
		message += `; test for an empty text with == "", and for a missing value with == nil`
	case strings.HasPrefix(at.Message, unknownName):
		var names []string
		for _, f := range fields {
			names = append(names, f.name)
		}
		message += account.DidYouMean(strings.TrimPrefix(at.Message, unknownName), names)
		message += "; text needs quotes, and the names are " + strings.Join(names, ", ")
	case strings.Contains(at.Message, `Operator("=")`):
		message += "; compare with =="
	}
	return errors.New(message)
}

// Need returns what pages must serve for the expression.
func (v *Value) Need() (need page.Need) {
	for _, f := range v.fields {
		need |= f.need
	}
	return need
}

// Mentions reports whether the expression uses a name, such as "status".
func (v *Value) Mentions(name string) bool {
	return slices.ContainsFunc(v.fields, func(f field) bool { return f.name == name })
}

// Append appends the expression's value for c: a date in RFC 3339, a list with
// commas, and nothing for nil or a missing date. The capture is in file.
func (v *Value) Append(dst []byte, c Capture, file string) ([]byte, error) {
	var crawl string
	if v.Mentions("crawl") {
		crawl = CrawlOf(file)
	}
	result, err := v.run(c, crawl)
	if err != nil {
		return dst, err
	}
	return appendResult(dst, result), nil
}

func (v *Value) holds(c Capture, crawl string) (bool, error) {
	result, err := v.run(c, crawl)
	return result == true, err
}

func (v *Value) run(c Capture, crawl string) (any, error) {
	m := v.machines.Get().(*machine)
	defer func() {
		m.env.capture = nil
		v.machines.Put(m)
	}()
	m.env.capture = c
	m.env.Crawl = crawl
	for _, f := range v.fields {
		if err := f.load(&m.env, c); err != nil {
			return nil, err
		}
	}
	result, err := m.Run(v.program, &m.env)
	if err != nil {
		return nil, oneLine(err)
	}
	return result, nil
}

func appendResult(dst []byte, result any) []byte {
	switch result := result.(type) {
	case nil:
		return dst
	case string:
		return append(dst, result...)
	case int:
		return strconv.AppendInt(dst, int64(result), 10)
	case float64:
		return strconv.AppendFloat(dst, result, 'f', -1, 64)
	case time.Time:
		if result.IsZero() {
			return dst
		}
		return result.UTC().AppendFormat(dst, time.RFC3339Nano)
	case []string:
		return appendList(dst, result)
	case []any:
		return appendList(dst, result)
	}
	return fmt.Append(dst, result)
}

func appendList[T any](dst []byte, list []T) []byte {
	for i, element := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendResult(dst, element)
	}
	return dst
}
