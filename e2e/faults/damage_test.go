package faults

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"
)

// cutCode returns the exit code for a cut file.
func (c command) cutCode() int {
	if c.exitsZeroOnDamage != "" {
		return 0
	}
	return c.reads.cutCode
}

func TestCutFile(t *testing.T) {
	forEachCommand(t, cutFile, func(t *testing.T, c command) {
		w := newWorld(t, c, small, onDisk)
		if c.reads.cutCode == 3 {
			w.testCutIsPassedOver()
		} else {
			w.testCutIsAnError()
		}
	})
}

func (w *world) testCutIsAnError() {
	whole := w.wholeOutput()
	f, name := w.victim()
	w.Write(f.name, f.cut())
	out := w.run(w.command.cutCode()).Says(path.Base(name))
	w.requireNothingPartial(out, whole)
}

func (w *world) testCutIsPassedOver() {
	f, name := w.victim()
	w.Write(f.name, f.cut())
	out := w.run(w.command.cutCode())
	text := w.text(w.result(out))
	switch {
	case w.command.reportsDamageInRows != "":
		row := fmt.Sprintf("%s,%d,0,damage,", name, f.lastOffset())
		if !strings.Contains(text, row) {
			w.t.Errorf("no row starts with %q:\n%s", row, text)
		}
	case w.command.reads.hasLines:
		out.Says(name)
		w.requireWholePages(text)
	default:
		out.Says(fmt.Sprintf("warcmill: damage in %s at offset %d: ", name, f.lastOffset()))
		w.requireWholePages(text)
	}
}

// requireWholePages requires every page but the one that was cut. That may show
// too, where records are printed as they are read.
func (w *world) requireWholePages(text string) {
	w.t.Helper()
	for number := range w.size.files {
		pages := site(number, w.size.pages)
		if number == w.size.files/2 {
			pages = pages[:len(pages)-1]
		}
		for _, p := range pages {
			if !strings.Contains(text, path.Base(p.URL)) {
				w.t.Errorf("the result lacks %s", p.URL)
			}
		}
	}
}

func TestStrict(t *testing.T) {
	forEachCommand(t, strict, func(t *testing.T, c command) {
		w := newWorld(t, c, small, onDisk)
		whole := w.wholeOutput()
		f, name := w.victim()
		w.Write(f.name, f.cut())

		out := w.run(1, "--strict")
		place := fmt.Sprintf("%s: offset %d: ", name, f.lastOffset())
		if c.reads.hasLines {
			place = name + ": "
		}
		wording := regexp.MustCompile(`^warcmill: ` + regexp.QuoteMeta(place) + `.+ \(--strict\)$`)
		if !wording.MatchString(lastLine(out.Stderr)) {
			t.Errorf("it ends with %q, want %q", lastLine(out.Stderr), "warcmill: "+place+"CAUSE (--strict)")
		}
		w.requireNothingPartial(out, whole)
	})
}
