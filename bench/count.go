package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
)

// counter reduces a program's output to one number, which shows whether the
// cases of a table did the same work.
type counter func(io.Reader) (int64, error)

// printed is the number that a peer prints.
func printed(r io.Reader) (n int64, err error) {
	_, err = fmt.Fscan(r, &n)
	return n, err
}

// lines is the number of lines.
func lines(r io.Reader) (n int64, err error) {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(nil, 1<<30)
	for scanner.Scan() {
		n++
	}
	return n, scanner.Err()
}

// countColumn is the sum of the count column of JSONL rows.
func countColumn(r io.Reader) (n int64, err error) {
	for rows := json.NewDecoder(r); rows.More(); {
		var row struct{ Count int64 }
		if err := rows.Decode(&row); err != nil {
			return 0, err
		}
		n += row.Count
	}
	return n, nil
}
