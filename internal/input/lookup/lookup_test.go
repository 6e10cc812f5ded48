package lookup

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
)

func place(c cdxindex.Capture) string { return c.Key + " " + c.Timestamp }

// inBlocks serves captures three at a time, and loses the blocks that lost picks.
func inBlocks(via string, all []cdxindex.Capture, lost func() bool) accessPath {
	return accessPath{via, func(context.Context, ...cdxindex.Pattern) captures {
		return func(yield func(cdxindex.Capture, error) bool) {
			for start := 0; start < len(all); start += 3 {
				if lost() {
					hole := &cdxindex.HoleError{From: place(all[start]), Err: errors.New("lost")}
					if start+3 < len(all) {
						hole.To = place(all[start+3])
					}
					if !yield(cdxindex.Capture{}, hole) {
						return
					}
					continue
				}
				for _, c := range all[start:min(start+3, len(all))] {
					if !yield(c, nil) {
						return
					}
				}
			}
		}
	}}
}

func TestFilledHolesLoseAndRepeatNothing(t *testing.T) {
	q, err := Query{Patterns: []string{"a.test/*"}}.compile()
	if err != nil {
		t.Fatal(err)
	}
	s := newQuerySearch(&Finder{CommonCrawl: &commoncrawl.Client{}, Observer: account.Silent{}}, q)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		// Runs of one key and time lie across the edges of holes.
		var all []cdxindex.Capture
		for page := 10; len(all) < 40; page += r.IntN(3) / 2 {
			all = append(all, cdxindex.Capture{Key: fmt.Sprint("test,a)/", page), Timestamp: "20260101000000", Offset: int64(len(all))})
		}
		reliable := seed%2 == 0
		idx := searchedIndex{
			first:    inBlocks(ViaZipNum, all, func() bool { return r.IntN(5) == 0 }),
			fallback: inBlocks(ViaServer, all, func() bool { return !reliable && r.IntN(8) == 0 }),
		}
		var offsets []int64
		holes := 0
		for row, err := range withoutRepeats(s.rows(t.Context(), idx)) {
			if err != nil {
				holes++
			} else {
				offsets = append(offsets, row.Offset)
			}
		}
		found := len(offsets)
		slices.Sort(offsets)
		if len(slices.Compact(offsets)) != found || found != len(all) && holes == 0 || reliable && holes > 0 {
			t.Fatalf("seed %d: %d rows of %d, and %d holes", seed, found, len(all), holes)
		}
	}
}

func TestAnInterruptedMergeSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	endless := func(context.Context) Rows {
		return func(yield func(Row, error) bool) {
			for yield(Row{}, nil) {
				continue
			}
		}
	}
	var last error
	for _, last = range merge(ctx, []func(context.Context) Rows{endless, endless}) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("it ends with %v", last)
	}
}

func TestLocate(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("WARCMILL_DATA_URL", "")
	for _, name := range []string{"here.warc", "c/indexes/beside.warc", "c/archive/my pywb.warc"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	const local, remote = "c/indexes/i.cdxj", "https://a.test/x/i.cdxj?v=1"
	for _, c := range []struct{ crawl, index, dataURL, file, want string }{
		{"", local, "", "here.warc", "here.warc"},
		{"", local, "", "beside.warc", "c/indexes/beside.warc"},
		{"", local, "", "my%20pywb.warc", "c/archive/my pywb.warc"},
		{"", local, "", "gone.warc", "c/indexes/gone.warc"},
		{"", local, "s3://mine", "gone.warc", "s3://mine/gone.warc"},
		{"", local, "", "crawl-data/x.warc.gz", commoncrawl.DefaultDataURL + "/crawl-data/x.warc.gz"},
		{"", remote, "", "here.warc", "https://a.test/x/here.warc"},
		{"", remote, "", "/etc/here.warc", ""},
		{"", remote, "", "file:///etc/here.warc", ""},
		{"", local, "", "", ""},
		{"CC-MAIN-2012", "", "mirror", "parse-output/1.arc.gz", "mirror/parse-output/1.arc.gz"},
		{"CC-MAIN-2012", "", "mirror", "../here.warc", ""},
	} {
		f := Finder{CommonCrawl: &commoncrawl.Client{DataURL: c.dataURL}}
		got, err := f.locate(Row{Capture: cdxindex.Capture{Filename: c.file}, Crawl: c.crawl, Index: c.index})
		if filepath.ToSlash(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}
