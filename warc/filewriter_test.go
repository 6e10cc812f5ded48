package warc_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/warc"
)

func TestFileWriterRotatesUnderConcurrency(t *testing.T) {
	dir := t.TempDir()
	var finished atomic.Int64
	w := must(warc.NewFileWriter(dir, &warc.FileWriterOptions{MaxSize: 40_000, Finished: func(string) { finished.Add(1) }}))
	const workers, each = 6, 20
	var written [workers * each][]warc.Written
	var wg sync.WaitGroup
	for worker := range workers {
		wg.Go(func() {
			for i := worker * each; i < (worker+1)*each; i++ {
				written[i] = must(w.Write(resource(fmt.Sprint(i), noise(2000)), resource("partner", "")))
			}
			must(0, w.Sync())
		})
	}
	wg.Wait()
	must(0, w.Close())

	files, records := must(filepath.Glob(filepath.Join(dir, "*"))), 0
	for _, path := range files {
		got := readAll(t, readFile(t, path))
		info := got.records[0]
		if got.damage != nil || filepath.Ext(path) != ".gz" || info.Header().Get("WARC-Filename") != filepath.Base(path) {
			t.Fatalf("%s: damage %v", path, got.damage)
		}
		for _, rec := range got.records[1:] {
			if records++; rec.Header().Get("WARC-Warcinfo-ID") != info.ID() {
				t.Fatalf("%s refers to another file's warcinfo", rec.URL())
			}
		}
	}
	if len(files) < 4 || finished.Load() != int64(len(files)) || records != 2*len(written) {
		t.Fatalf("%d records in %d files, %d announced", records, len(files), finished.Load())
	}
	for i, pair := range written {
		rec := must(warc.ReadAt(bytes.NewReader(readFile(t, pair[0].File)), pair[0].Offset))
		if rec.URL() != fmt.Sprint("http://a.test/", i) || pair[1].File != pair[0].File || pair[1].Offset != rec.Offset()+must(rec.Finish()) {
			t.Fatalf("pair %d is at %+v", i, pair)
		}
	}
	_, err := w.Write(resource("late", ""))
	wantError(t, err, os.ErrClosed, "")
	must(0, w.Close())
}

func TestFileWriterOverwritesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"0.warc.gz", "1.warc.gz.open"} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600))
	}
	w := must(warc.NewFileWriter(dir, &warc.FileWriterOptions{Name: func(n int) string { return fmt.Sprint(n, ".warc.gz") }}))
	_, err := w.Write(resource("half", ""), resource("\n", ""))
	wantError(t, err, nil, "line break")
	path := must(w.Copy(first(t, record("a", ""))))[0].File
	if _, err := os.Stat(path); err == nil || path != filepath.Join(dir, "2.warc.gz") {
		t.Errorf("%s has the wrong name, or has it too early", path)
	}
	must(0, w.Close())
	if got := readAll(t, readFile(t, path)); got.names() != " a" || len(must(os.ReadDir(dir))) != 3 || string(readFile(t, filepath.Join(dir, "0.warc.gz"))) != "mine" {
		t.Errorf("%q", got.names())
	}

	w = must(warc.NewFileWriter(dir, &warc.FileWriterOptions{Name: func(int) string { return "0.warc.gz" }}))
	_, err = w.Write(resource("a", ""))
	wantError(t, err, os.ErrExist, "0.warc.gz")
}
