package child

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/mapreduce"
)

var typeNames = []string{mapreduce.Text: "text", mapreduce.Int: "int", mapreduce.Float: "float", mapreduce.Bool: "bool", mapreduce.JSON: "json"}

// ParseColumns reads columns of the form NAME or NAME:TYPE.
func ParseColumns(given []string) (columns []mapreduce.Column, err error) {
	for _, text := range given {
		name, typeName, typed := strings.Cut(text, ":")
		index := slices.Index(typeNames, typeName)
		if name == "" || typed && index < 0 {
			return nil, fmt.Errorf("%q is not NAME or NAME:TYPE, with one of the types %s", text, strings.Join(typeNames, ", "))
		}
		columns = append(columns, mapreduce.Column{Name: name, Type: mapreduce.ColumnType(max(index, 0))})
	}
	return columns, nil
}

// answer is a line from the child.
type answer struct {
	Seq    int64             `json:"seq"`
	Rows   []json.RawMessage `json:"rows"`
	Counts json.RawMessage   `json:"counts"`
	Skip   string            `json:"skip"`
	Error  string            `json:"error"`
}

// parseAnswer checks seq, since one stray line would otherwise give the
// rows of every later page to its neighbour.
func (p *Program) parseAnswer(line []byte, seq int64) (a answer, err error) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&a); {
	case err != nil || len(bytes.TrimSpace(line[decoder.InputOffset():])) > 0:
		return a, fmt.Errorf("wrote %.200q, which is not one JSON object of seq and a list of rows, counts, skip or error (messages belong on standard error)", line)
	case a.Seq != seq:
		return a, fmt.Errorf("wrote %.200q when \"seq\": %d was due (each page takes exactly one line)", line, seq)
	case p.Sum && a.Rows != nil:
		return a, errors.New("returned rows, but --sum takes counts")
	case !p.Sum && a.Counts != nil:
		return a, errors.New("returned counts, which need --sum")
	}
	return a, nil
}

func (p *Program) emitAnswer(a *answer, emit func(mapreduce.Cells, int64)) error {
	for _, row := range a.Rows {
		cells, err := p.cellsOfRow(row)
		if err != nil {
			return fmt.Errorf("returned the row %.200s: %w", row, err)
		}
		emit(cells, 1)
	}
	counts, err := listCounts(a.Counts)
	if err != nil {
		return fmt.Errorf("returned the counts %.200s, which are neither {KEY: NUMBER} nor [[KEY, ..., NUMBER]]", a.Counts)
	}
	keys := p.Columns
	for _, count := range counts {
		if len(count) != len(keys)+1 {
			return fmt.Errorf("returned the count %.200s, but --columns calls for %d keys and a number", count, len(keys))
		}
		cells, err := cellsOf(count[:len(keys)], keys)
		if err != nil {
			return fmt.Errorf("returned the count %.200s: %w", count, err)
		}
		n, ok := wholeNumber(string(count[len(keys)]))
		if !ok {
			return fmt.Errorf("returned the count %.200s, but only whole numbers add up alike in any order; scale and round it", count)
		}
		emit(cells, n)
	}
	return nil
}

// listCounts gives both forms of counts as lists of keys and a number.
func listCounts(counts json.RawMessage) (list [][]json.RawMessage, err error) {
	if len(counts) == 0 {
		return nil, nil
	}
	if counts[0] != '{' {
		err = json.Unmarshal(counts, &list)
		return list, err
	}
	var byKey map[string]json.RawMessage
	if err := json.Unmarshal(counts, &byKey); err != nil {
		return nil, err
	}
	for key, n := range byKey {
		quoted, _ := json.Marshal(key) // strings always encode
		list = append(list, []json.RawMessage{quoted, n})
	}
	return list, nil
}

func (p *Program) cellsOfRow(row json.RawMessage) (mapreduce.Cells, error) {
	columns := p.Columns
	if len(columns) == 0 {
		return cellsOf([]json.RawMessage{row}, []mapreduce.Column{{Type: mapreduce.JSON}})
	}
	var values []json.RawMessage
	if row[0] == '[' {
		if err := json.Unmarshal(row, &values); err != nil || len(values) != len(columns) {
			return nil, fmt.Errorf("--columns calls for %d values", len(columns))
		}
		return cellsOf(values, columns)
	}
	var byName map[string]json.RawMessage
	if err := json.Unmarshal(row, &byName); err != nil || byName == nil {
		return nil, errors.New("it is neither an object nor a list")
	}
	for _, column := range columns {
		values = append(values, byName[column.Name])
		delete(byName, column.Name)
	}
	if len(byName) > 0 {
		return nil, fmt.Errorf("%q is not among --columns", slices.Min(slices.Collect(maps.Keys(byName))))
	}
	return cellsOf(values, columns)
}

func cellsOf(values []json.RawMessage, columns []mapreduce.Column) (mapreduce.Cells, error) {
	cells := make(mapreduce.Cells, len(values))
	for i, value := range values {
		var ok bool
		cells[i], ok = cellOf(value, columns[i].Type)
		if !ok {
			return nil, fmt.Errorf("column %s has type %s, which %.100s is not", columns[i].Name, typeNames[columns[i].Type], value)
		}
	}
	return cells, nil
}

// cellOf gives equal numbers one form, since a cell may be a key. Numbers
// may come in quotes, as they do from the keys of an object.
func cellOf(value json.RawMessage, t mapreduce.ColumnType) (cell string, ok bool) {
	cell = string(value)
	if cell == "" || cell == "null" {
		return "", true
	}
	if t != mapreduce.JSON && value[0] == '"' && json.Unmarshal(value, &cell) != nil {
		return "", false
	}
	switch t {
	case mapreduce.Int:
		n, ok := wholeNumber(cell)
		return strconv.FormatInt(n, 10), ok
	case mapreduce.Float:
		f, err := strconv.ParseFloat(cell, 64)
		return strconv.FormatFloat(f, 'g', -1, 64), err == nil
	case mapreduce.Bool:
		return cell, cell == "true" || cell == "false"
	}
	return cell, true
}

// wholeNumber accepts 3.0 as well as 3.
func wholeNumber(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
}
