package archive_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var (
	archiveName = regexp.MustCompile(`\.((warc|arc|wat|wet)(\.(gz|zst|bz2|txt))?|wacz)$`)

	// knownCuts are the samples that their makers cut short.
	knownCuts = []string{"clipped.warc.gz", "appended_zip_fragment_unexpected_eof.wet.gz", "fragment1_incomplete_last.wet.gz", "test.wet"}
)

func TestSamples(t *testing.T) {
	t.Parallel()
	root := testenv.Shared(t, "samples")
	table, err := os.ReadFile(filepath.Join(root, "records.tsv"))
	must(t, err)
	counts := map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		name, count, _ := strings.Cut(line, "\t")
		counts[name] = count
	}
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		if count := counts[name]; archiveName.MatchString(name) {
			delete(counts, name)
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				testSample(t, filepath.Join(root, name), count)
			})
		}
		return err
	}))
	equal(t, "counted files that were not tried", fmt.Sprint(counts), "map[]")
}

func testSample(t *testing.T, path, count string) {
	sh := clitest.New(t)
	listed := sh.Try("ls", path)
	rows := clitest.Rows[row](t, listed.Stdout)
	switch {
	case count != "":
		equal(t, "records", fmt.Sprint(len(rows)), count)
		equal(t, "exit code of ls", listed.Code, 0)
	case listed.Code != 0 || slices.Contains(knownCuts, filepath.Base(path)):
		equal(t, "exit code of ls", listed.Code, 3)
		listed.Says("at offset")
	}

	checked, damaged, code := sh.Try("check", path), 0, 0
	for _, fault := range clitest.Rows[row](t, checked.Stdout) {
		if fault.Kind != "deviation" {
			code = 3
		}
		if fault.Kind == "damage" {
			damaged = 3
			listed.Says(fmt.Sprintf("at offset %d:", fault.Offset))
		}
	}
	equal(t, "exit code of check", checked.Code, code)
	equal(t, "damage by check and by ls", damaged, listed.Code)

	sh.Run(listed.Code, "convert", path, "-o", "out.warc.gz", "--level", "1")
	equal(t, "records converted", len(list(t, sh, "out.warc.gz")), max(len(rows), 1))
	if len(rows) == 0 {
		return
	}
	last := rows[len(rows)-1]
	if shown := sh.Try("cat", path, "--headers", "--offset", fmt.Sprint(last.Offset)); !strings.Contains(shown.Stdout, last.URL) || shown.Code != 0 && last.Length > 0 {
		t.Errorf("cat of %+v: exit %d: %s", last, shown.Code, shown.Stderr)
	}
	if listed.Code == 0 {
		data, err := os.ReadFile(path)
		must(t, err)
		sh.Write("cut", data[:last.Offset+(int64(len(data))-last.Offset)/3])
		sh.Run(3, "check", "cut")
	}
}
