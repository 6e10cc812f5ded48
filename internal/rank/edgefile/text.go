package edgefile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/userlist"
)

// A layout is a text format exactly as warcmill writes it.
type layout struct {
	header string
	// split returns false for a line in any other form.
	split func(line []byte) (from, to, count []byte, ok bool)
}

func layoutOf(first []byte) layout {
	header := string(first)
	switch {
	case header == "from,to,count\n":
		return layout{header, between("", ",", ",", "\n")}
	case header == "from\tto\tcount\n":
		return layout{header, between("", "\t", "\t", "\n")}
	case strings.HasPrefix(header, `{"from":"`):
		return layout{"", between(`{"from":"`, `","to":"`, `","count":`, "}\n")}
	}
	return layout{}
}

// between splits a line in which these texts surround the cells.
func between(start, second, third, end string) func([]byte) (from, to, count []byte, ok bool) {
	marks := [...][]byte{[]byte(start), []byte(second), []byte(third), []byte(end)}
	return func(line []byte) (from, to, count []byte, ok bool) {
		var cells [len(marks)][]byte
		for i, mark := range marks {
			n := 0
			for i > 0 && n < len(line) && isNameByte[line[n]] {
				n++
			}
			if cells[i], line = line[:n], line[n:]; i > 0 && n == 0 || !bytes.HasPrefix(line, mark) {
				return nil, nil, nil, false
			}
			line = line[len(mark):]
		}
		return cells[1], cells[2], cells[3], true
	}
}

var isNameByte = func() (set [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789.-_:" {
		set[c] = true
	}
	return set
}()

// readText is fast for as long as the lines are as warcmill writes them. The
// rest of a file that was edited or saved again is read like any list.
func readText(in *bufio.Reader, visit Visitor) error {
	var l layout
	for number := 1; ; number++ {
		line, err := in.ReadSlice('\n')
		if err != nil && err != io.EOF && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		} else if len(line) == 0 {
			return nil
		}
		if number == 1 {
			if isAligned(line) {
				return readAligned(in, visit)
			} else if bytes.HasPrefix(line, []byte("WARC/")) {
				return errors.New("it is an archive; make a graph of it with 'warcmill run hostgraph'")
			}
			if l = layoutOf(line); l.header != "" {
				continue
			}
		}
		if l.split != nil {
			from, to, digits, ok := l.split(line)
			if count, err := strconv.ParseUint(string(digits), 10, 63); ok && err == nil {
				if err := visit(from, to, int64(count)); err != nil {
					return err
				}
				continue
			}
		}
		passed := number - 1 - strings.Count(l.header, "\n")
		return readList(io.MultiReader(strings.NewReader(l.header+string(line)), in), passed, visit)
	}
}

func isAligned(header []byte) bool {
	return bytes.HasPrefix(header, []byte("from  ")) && strings.Join(strings.Fields(string(header)), " ") == "from to count"
}

// readAligned reads the rows of the table format.
func readAligned(in io.Reader, visit Visitor) error {
	lines := bufio.NewScanner(in)
	for number := 2; lines.Scan(); number++ {
		cells := bytes.Fields(lines.Bytes())
		if len(cells) == 0 {
			continue
		}
		count, err := strconv.ParseUint(string(cells[len(cells)-1]), 10, 63)
		if err != nil || len(cells) != len(columns) || bytes.Contains(lines.Bytes(), []byte("…")) {
			return fmt.Errorf("line %d is not two whole names and a count", number)
		}
		if err := visit(cells[0], cells[1], int64(count)); err != nil {
			return err
		}
	}
	return lines.Err()
}

var listColumns = []userlist.Column{
	{Name: "from", Aliases: []string{"source"}, Clean: userlist.DomainColumn().Clean},
	{Name: "to", Aliases: []string{"target"}, Clean: userlist.DomainColumn().Clean},
	{Name: "count", Clean: userlist.WholeNumber, Optional: true},
}

// readList reads what is left after so many lines of rows.
func readList(in io.Reader, passed int, visit Visitor) error {
	for row, err := range userlist.Rows("", in, listColumns...) {
		if fault, ok := errors.AsType[*userlist.Error](err); ok && fault.Line > 0 {
			return fmt.Errorf("line %d: %w", passed+fault.Line, fault.Err)
		} else if ok {
			return fault.Err
		} else if err != nil {
			return err
		}
		count, err := strconv.ParseInt(cmp.Or(row.Cells[2], "-1"), 10, 64)
		if err == nil {
			err = visit([]byte(row.Cells[0]), []byte(row.Cells[1]), count)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
