package faults

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

// langFlags returns the ways in which the command can be asked for German.
// No page is captured twice, so --latest must change nothing.
func (c command) langFlags() [][]string {
	ways := [][]string{{"--lang", "de"}}
	if c.reads.isSearched {
		ways = append(ways, []string{"--lang", "de", "--latest"})
	}
	return ways
}

func (w *world) requireGermanPages(out clitest.Output, flags []string) {
	w.t.Helper()
	got := pagesIn(w.text(w.result(out)))
	want := germanPages(w.size.files)
	if !slices.Equal(got, want) {
		w.t.Errorf("%s exits 0 with the pages %v, want %v", strings.Join(flags, " "), got, want)
	}
}

func TestLangSelectsTheSameCaptures(t *testing.T) {
	forEachCommand(t, lang, func(t *testing.T, c command) {
		w := newWorld(t, c, small, onDisk)
		for _, flags := range c.langFlags() {
			w.startAfresh()
			w.requireGermanPages(w.run(0, flags...), flags)
		}
	})
}

var languagesField = regexp.MustCompile(`, "languages": "[^"]*"`)

// removeLanguages makes the indexes like those of tools that know no languages.
func (w *world) removeLanguages() {
	for _, name := range append([]string{indexName}, w.names...) {
		if strings.HasSuffix(name, ".cdxj") && w.Exists(name) {
			w.Write(name, []byte(languagesField.ReplaceAllString(w.Read(name), "")))
		}
	}
}

// A command may judge the pages or give up, but an empty answer would be a lie.
func TestLangOverRowsWithoutLanguages(t *testing.T) {
	forEachCommand(t, langWithoutLabels, func(t *testing.T, c command) {
		w := newWorld(t, c, small, onDisk)
		w.removeLanguages()
		for _, flags := range c.langFlags() {
			w.startAfresh()
			out := w.try(flags...)
			switch out.Code {
			case 0:
				w.requireGermanPages(out, flags)
			case 1, 2:
				out.Says("language")
			default:
				t.Errorf("exit %d:\n%s", out.Code, out.Stderr)
			}
		}
	})
}
