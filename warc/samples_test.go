package warc_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/warc"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSamples(t *testing.T) {
	root := testenv.Shared(t, "samples")
	counts := map[string]int{}
	for line := range strings.Lines(string(readFile(t, filepath.Join(root, "records.tsv")))) {
		name, count, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if n, err := strconv.Atoi(count); err == nil {
			counts[name] = n
		}
	}
	archive := regexp.MustCompile(`\.(warc|arc|wat|wet|wacz)(\.(gz|bz2|zst|txt))?$`)
	cut := regexp.MustCompile(`clipped|incomplete|unexpected_eof|bad\.arc`)
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !archive.MatchString(name) {
			return err
		}
		data := readFile(t, filepath.Join(root, name))
		got := readAll(t, data)
		want, listed := counts[name]
		delete(counts, name)
		switch {
		case listed && (len(got.records) != want || len(got.damage) > 0):
			t.Errorf("%s: %d records and damage %v, want %d records", name, len(got.records), got.damage, want)
		case len(got.records) == 0 && len(got.damage) == 0, cut.MatchString(name) && len(got.damage) == 0:
			t.Errorf("%s: %d records and no damage", name, len(got.records))
		case !listed:
			t.Logf("%s: %d records, damage %v", name, len(got.records), got.damage)
		}
		checkOffsets(t, data, got.records)
		checkCopy(t, slices.DeleteFunc(got.records, func(rec *warc.Record) bool { return rec.Size() > 1<<20 }))
		return nil
	})
	if err != nil || len(counts) > 0 {
		t.Fatalf("error %v, files not visited: %v", err, counts)
	}
}

func TestCorpusOffsets(t *testing.T) {
	root := testenv.Shared(t, "corpus")
	type entry struct{ URL, Status, Length, Offset, Filename string }
	want, files := map[entry]bool{}, map[string]bool{}
	for line := range bytes.Lines(readFile(t, filepath.Join(root, "expected.cdxj"))) {
		var e entry
		if err := json.Unmarshal(bytes.SplitN(line, []byte(" "), 3)[2], &e); err != nil {
			t.Fatal(err)
		}
		want[e], files[e.Filename] = true, true
	}
	for name := range files {
		for rec, err := range warc.NewReader(bytes.NewReader(readFile(t, filepath.Join(root, name))), nil).All() {
			if err != nil {
				t.Fatal(err)
			}
			resp, err := rec.Response()
			if errors.Is(err, warc.ErrNotHTTP) {
				continue
			}
			length, _ := rec.Finish()
			delete(want, entry{rec.URL(), strconv.Itoa(resp.Status()), strconv.FormatInt(length, 10), strconv.FormatInt(rec.Offset(), 10), name})
		}
	}
	if len(files) == 0 || len(want) > 0 {
		t.Errorf("%d index lines match no record of %d files", len(want), len(files))
	}
}
