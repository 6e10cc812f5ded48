package mapreduce_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

type urlRow struct{ URL string }

// urlList writes a line for each row, and fails at the step that failsAt names.
type urlList struct {
	mapreduce.Part
	failsAt string
	closed  *int
}

func (l urlList) step(name, text string) error {
	if l.failsAt == "panic in "+name {
		panic(l.failsAt)
	}
	if l.failsAt == name {
		return errors.New("no " + name)
	}
	_, err := fmt.Fprint(l.Writer, text)
	return err
}

func (l urlList) Add(row urlRow) error { return l.step("add", row.URL+"\n") }
func (l urlList) Finish() error        { return l.step("finish", "end\n") }
func (l urlList) Close() error {
	*l.closed++
	return l.step("close", "")
}

func TestExtractParts(t *testing.T) {
	input, dir := filepath.Join(t.TempDir(), "a.warc.gz"), t.TempDir()
	if err := os.WriteFile(input, fixture.Archive(fixture.Page{URL: "https://a.example/"}), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(ending, failsAt string) (closed int, err error) {
		job := mapreduce.ExtractParts(mapreduce.Spec{Name: "urls"}, mapreduce.Pages(0), func(_ *mapreduce.Task, p *page.Page, emit func(urlRow)) error {
			emit(urlRow{p.URL()})
			return nil
		}, ending, func(_ context.Context, part mapreduce.Part) (mapreduce.PartWriter[urlRow], error) {
			list := urlList{part, failsAt, &closed}
			return list, list.step("open", "start\n")
		})
		_, err = mapreduce.Run(t.Context(), job, mapreduce.Config{Inputs: []string{input}, Output: dir})
		return closed, err
	}
	for _, ending := range []string{"", "csv", "../x"} {
		if _, err := run(ending, ""); err == nil || !strings.Contains(err.Error(), "the ending") {
			t.Errorf("%q: %v", ending, err)
		}
	}
	for step, closes := range map[string]int{"open": 0, "add": 1, "finish": 1, "close": 1, "panic in add": 1, "panic in finish": 1} {
		if closed, err := run("list", step); err == nil || !strings.Contains(err.Error(), step) || closed != closes {
			t.Errorf("%s: closed %d times: %v", step, closed, err)
		}
	}
	_, runErr := run("list", "")
	part, err := os.ReadFile(filepath.Join(dir, "part-00000.list"))
	if string(part) != "start\nhttps://a.example/\nend\n" {
		t.Errorf("%q: %v, %v", part, runErr, err)
	}
}
