package filter

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/safetext"
)

// RowValue is a compiled expression over the columns of a row. It is safe for
// concurrent use.
type RowValue struct {
	program   *vm.Program
	variables []variable // those that the expression mentions
	columns   []string
	// minds says that the expression itself deals with nulls.
	minds    bool
	machines sync.Pool
}

// variable is a name in an expression: a column, or something derived from one.
type variable struct {
	name, kind string
	from       []string
	// load returns a value of the variable's kind, also for a null.
	load func(*rowCapture) (value any, isNull bool, err error)
}

type rowMachine struct {
	vm.VM
	env map[string]any
}

// CompileRowValue is [CompileValue] for rows with these columns.
func CompileRowValue(source string, columns []Column) (*RowValue, error) {
	v, err := compileForRows(source, columns)
	if err != nil {
		return nil, err
	}
	if nameOf(v.program.Node()) == "$env" {
		return nil, fmt.Errorf("%q gives no text, number, date or list", source)
	}
	return v, nil
}

// CompileRowCondition is [CompileRowValue] for an expression that is true or false.
func CompileRowCondition(source string, columns []Column) (*RowValue, error) {
	v, err := compileForRows(source, columns)
	if err != nil {
		return nil, err
	}
	if t := v.program.Node().Type(); t == nil || t.Kind() != reflect.Bool {
		return nil, fmt.Errorf("%q is not a condition, which is true or false, such as count > 10", source)
	}
	for i, used := range v.variables {
		if used.name == "crawl" && used.from[0] != "crawl" {
			v.variables[i] = crawlVariable(used.from[0], true)
		}
	}
	return v, nil
}

func compileForRows(source string, columns []Column) (*RowValue, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	variables := variablesOf(columns)
	declared := types.Map{}
	for name, v := range variables {
		declared[name] = typesByKind[v.kind]
		declared[nullPrefix+name] = types.Bool
	}
	r := &rowRewriter{rewriter: rewriter{names: map[string]bool{}}, variables: variables}
	program, err := expr.Compile(source, expr.Env(declared), expr.Patch(r), expr.DisableBuiltin("now"))
	if r.err != nil {
		return nil, r.err
	}
	if err != nil {
		return nil, explainForRows(err, columns)
	}
	v := &RowValue{program: program, minds: r.minds}
	for _, name := range slices.Sorted(maps.Keys(r.names)) {
		if used, ok := variables[name]; ok {
			v.variables = append(v.variables, used)
			v.columns = append(v.columns, used.from...)
		}
	}
	if ast.Find(program.Node(), func(n ast.Node) bool { return nameOf(n) == "$env" }) != nil {
		return nil, errors.New(`$env takes a column's name in quotes, as in $env["first name"]`)
	}
	v.machines.New = func() any { return &rowMachine{env: map[string]any{}} }
	return v, nil
}

func explainForRows(err error, columns []Column) error {
	at, ok := errors.AsType[*file.Error](err)
	switch {
	case ok && strings.HasPrefix(at.Message, unknownName) && !isSQLNull(at):
		near := nearColumn(strings.TrimPrefix(at.Message, unknownName), columns)
		return fmt.Errorf("%s, at character %d%s; text needs quotes, and the rows have the columns %s", safetext.Line(at.Message), at.From+1, near, listColumns(columns))
	case ok && strings.Contains(at.Message, "mismatched types") && strings.Contains(at.Message, "string"):
		return fmt.Errorf("%w; float(NAME) reads a column of text as a number", oneLine(err))
	}
	return oneLine(err)
}

var typesByKind = map[string]types.Type{
	"string": types.String, "binary": types.String, "int": types.Int, "float": types.Float64, "bool": types.Bool,
	"time": types.TypeOf(time.Time{}), "strings": types.TypeOf([]string{}), "json": types.Any,
}

// variablesOf gives date, language and languages the forms that they have for
// captures. The parts of the URL, and the crawl, yield to columns of their names.
func variablesOf(columns []Column) map[string]variable {
	all := map[string]variable{}
	if typeOf(columns, "url") != "" {
		for name, part := range urlParts {
			all[name] = variable{name, "string", []string{"url"}, func(c *rowCapture) (any, bool, error) { return part(c), c.URL() == "", nil }}
		}
	}
	if from := present(columns, []string{"file", "filename", "file_path"}); len(from) > 0 {
		all["crawl"] = crawlVariable(from[0], false)
	}
	for _, c := range columns {
		all[c.Name] = variable{c.Name, c.Type, []string{c.Name}, c.load}
	}
	if kind := typeOf(columns, "date"); kind == "string" || kind == "time" {
		all["date"] = variable{"date", "time", []string{"date"}, Column{"date", "time"}.load}
	}
	if from := present(columns, LanguageColumns); len(from) > 0 {
		all["languages"] = variable{"languages", "strings", from, func(c *rowCapture) (any, bool, error) {
			codes, err := c.Languages()
			return codes, len(codes) == 0, err
		}}
		all["language"] = variable{"language", "string", from, func(c *rowCapture) (any, bool, error) {
			codes, err := c.Languages()
			return append(codes, "")[0], len(codes) == 0, err
		}}
	}
	return all
}

var urlParts = map[string]func(Capture) string{
	"host":   func(c Capture) string { return weburl.Host(c.URL()) },
	"domain": func(c Capture) string { return weburl.Domain(weburl.Host(c.URL())) },
	"tld":    func(c Capture) string { return weburl.TLD(weburl.Host(c.URL())) },
	"scheme": func(c Capture) string { return splitURL(c).Scheme },
	"path":   func(c Capture) string { return splitURL(c).Path },
	"query":  func(c Capture) string { return splitURL(c).Query },
}

func splitURL(c Capture) (e env) {
	loadURLParts(&e, c)
	return e
}

func (c Column) load(row *rowCapture) (value any, isNull bool, err error) {
	text := row.text(c.Name)
	switch {
	case c.Type == "time":
		value, err = DateOfCell(text)
	case text == "":
		value = zeroByKind[c.Type]
	case c.Type == "int":
		value, err = strconv.Atoi(text)
	case c.Type == "float":
		value, err = strconv.ParseFloat(text, 64)
	case c.Type == "bool":
		value, err = strconv.ParseBool(text)
	case c.Type == "strings":
		var list []string
		err = json.Unmarshal([]byte(text), &list)
		value = list
	case c.Type == "json":
		err = json.Unmarshal([]byte(text), &value)
	default:
		value = text
	}
	if err != nil {
		return nil, false, fmt.Errorf("column %s: %w", c.Name, err)
	}
	return value, text == "", nil
}

var zeroByKind = map[string]any{"string": "", "binary": "", "int": 0, "float": 0.0, "bool": false, "strings": []string(nil)}

// Columns returns those that the expression reads.
func (v *RowValue) Columns() []string { return v.columns }

// Append is like [Value.Append]. What is computed from a null number, time or truth
// value is nothing.
func (v *RowValue) Append(dst []byte, cells Cells) ([]byte, error) {
	result, unknown, err := v.run(cells)
	if unknown && !v.minds || err != nil {
		return dst, err
	}
	if object, ok := result.(map[string]any); ok {
		text, err := json.Marshal(object)
		return append(dst, text...), err
	}
	return appendResult(dst, result), nil
}

// Holds is for an expression from [CompileRowCondition].
func (v *RowValue) Holds(cells Cells) (bool, error) {
	result, _, err := v.run(cells)
	return result == true, err
}

// run also reports whether a variable was null that has no empty value of its own.
func (v *RowValue) run(cells Cells) (result any, unknown bool, err error) {
	m := v.machines.Get().(*rowMachine)
	defer v.machines.Put(m)
	row := &rowCapture{cells: cells, columns: v.columns}
	for _, used := range v.variables {
		value, isNull, err := used.load(row)
		if err := errors.Join(row.err, err); err != nil {
			return nil, false, err
		}
		m.env[used.name] = value
		m.env[nullPrefix+used.name] = isNull
		unknown = unknown || isNull && !used.hasEmpty()
	}
	result, err = m.Run(v.program, m.env)
	if err != nil {
		return nil, false, oneLine(err)
	}
	return result, unknown, nil
}
