package faults

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
)

var loneDash = regexp.MustCompile(`(^|[\s"(])-($|[\s:,")])`)

// pipe makes standard input the command's only file.
func (w *world) pipe(data []byte) {
	w.arguments = w.command.reads.arguments(w, []string{"-"})
	w.Stdin = bytes.NewReader(data)
}

func TestStandardInputGivesTheSameResult(t *testing.T) {
	forEachCommand(t, standardInput, func(t *testing.T, c command) {
		w := newWorld(t, c, size{files: 1, pages: 4}, onDisk)
		want := w.undisturbed()
		f, name := w.victim()
		// A row is no message, and names its file as the user did.
		for output, data := range want {
			want[output] = strings.ReplaceAll(data, name, "-")
		}
		w.pipe(f.data())
		w.requireResult(w.run(0), want)
	})
}

func TestStandardInputIsCalledSo(t *testing.T) {
	forEachCommand(t, standardInput, func(t *testing.T, c command) {
		w := newWorld(t, c, size{files: 1, pages: 4}, onDisk)
		f, _ := w.victim()
		requireName := func(said string) {
			t.Helper()
			if !strings.Contains(said, "standard input") || loneDash.MatchString(said) {
				t.Errorf(`the input is not called "standard input": %s`, said)
			}
		}

		if c.reportsDamageInRows == "" {
			w.pipe(f.cut())
			requireName(w.run(c.cutCode()).Stderr)
		}
		if c.has(strict) {
			w.startAfresh()
			w.pipe(f.cut())
			requireName(w.run(1, "--strict").Stderr)
		}
		w.startAfresh()
		w.pipe([]byte("{ this is nothing that can be read\n"))
		out := w.try()
		if out.Code == 0 {
			t.Error("junk was accepted")
		}
		requireName(out.Stderr)
	})
}
