package faults

import (
	"os"
	"path"
	"strings"
	"testing"
)

func TestMissingFile(t *testing.T) {
	forEachCommand(t, missingFile, func(t *testing.T, c command) {
		w := newWorld(t, c, small, onDisk)
		want := w.wholeOutput()
		f, _ := w.victim()
		w.must(os.Remove(w.Path(f.name)))

		code := 1
		if c.missingIsWrongUsage != "" {
			code = 2
		}
		out := w.run(code).Says(path.Base(f.name))
		if c.prints() {
			return
		}
		w.requireNothingPartial(out, want)

		w.Write(f.name, f.data())
		w.requireRepeatFinishes(want)
	})
}

// Missing files say nothing about the server, so no number of them stops a command.
func TestManyMissingFiles(t *testing.T) {
	forEachCommand(t, manyMissingFiles, func(t *testing.T, c command) {
		w := newWorld(t, c, size{files: 2 * maxFailuresInARow, pages: 1}, onServer)
		missing := w.files[1 : len(w.files)-1]
		for _, f := range missing {
			w.must(os.Remove(w.Path(f.name)))
		}

		out := w.run(1, connections...)
		if strings.Contains(out.Stderr, "in a row") {
			t.Errorf("missing files count as failures in a row:\n%s", out.Stderr)
		}
		if c.stopsAtFirstFailure != "" {
			return
		}
		for _, f := range missing {
			out.Says(f.name)
		}
		if w.requested() != len(w.files) {
			t.Errorf("only %d of %d files were tried:\n%s", w.requested(), len(w.files), out.Stderr)
		}
	})
}
