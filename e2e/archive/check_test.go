package archive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

const emptyDigest = "WARC-Block-Digest: sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ"

func TestCheck(t *testing.T) {
	t.Parallel()
	good := record("resource", "good", "http://a.test/", "", emptyDigest)
	second := len(gzipped(good))
	for name, c := range map[string]struct {
		data        []byte
		code        int
		kind, fault string
		offset      int
	}{
		"clean":      {data: gzipped(good, good)},
		"digest":     {gzipped(good, record("resource", "x", "http://a.test/", "x", emptyDigest)), 3, "digest", "WARC-Block-Digest", second},
		"cut":        {gzipped(good, good)[:2*second-3], 3, "damage", "cut short", second},
		"junk":       {plain(good, "junk\r\n", good), 3, "damage", "junk", len(good)},
		"field":      {gzipped(good, record("resource", "x", "", "")), 0, "deviation", "mandatory field WARC-Target-URI", second},
		"brackets":   {gzipped(good, record("resource", "x", "<http://a.test/>", "")), 0, "deviation", "angle brackets", second},
		"whole gzip": {gzipped(good + good + good), 0, "deviation", "convert", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh := clitest.New(t)
			sh.Write("a.warc", c.data)
			out := sh.Run(c.code, "check", "a.warc")
			if c.kind == "" {
				out.Prints("").Says("2 records, no damage")
				return
			}
			rows := clitest.Rows[row](t, out.Stdout)
			if len(rows) != 1 || rows[0].Kind != c.kind || rows[0].Offset != int64(c.offset) || !strings.Contains(rows[0].Fault, c.fault) {
				t.Errorf("got %+v", rows)
			}
			sh.Run(min(c.code, 1), "check", "a.warc", "--strict")
		})
	}
}

func TestCheckKeepsOrderAndGoesOn(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	for i := range 12 {
		sh.Write(fmt.Sprintf("in/%02d.warc", i), plain(strings.Repeat(record("resource", "x", "", ""), 1+(11-i)*300)))
	}
	want := sh.Run(0, args("check in --workers 1")...).Stdout
	equal(t, "rows", strings.Count(want, "\n"), 12+66*300)
	sh.Run(0, args("check in --workers 5")...).Prints(want)
	sh.Run(0, args("check in -o faults.csv")...)
	equal(t, "lines of CSV", strings.Count(sh.Read("faults.csv"), "\n"), 1+12+66*300)

	sh.Write("in/05x.warc.gz", []byte("<Error><Code>SlowDown</Code></Error>"))
	sh.Run(1, args("check in missing.warc")...).Prints(want).Says("05x.warc.gz", "SlowDown", "missing.warc", "2 of 14 files failed")
	sh.Write("sound.warc.gz", fixture.Archive(fixture.Site(0, 1)...))
	sh.Run(1, args("check missing.warc sound.warc.gz --format csv")...).Prints("file,offset,length,kind,fault,url\n")
	sh.Run(1, args("check missing.warc sound.warc.gz --format table")...).Prints("file  offset  length  kind  fault  url\n")
	sh.Run(1, args("check missing.warc sound.warc.gz --format parquet")...).Prints("")
}

func TestCheckCountsHabits(t *testing.T) {
	t.Parallel()
	sh := clitest.New(t)
	sh.Write("a.warc", plain(response("r", urlA, 200, ""), request("q", urlA, with("r"))))
	sh.Write("b.warc", plain(warcinfo("i"), record("revisit", "v", urlA, "", "WARC-Profile: urn:test:p", "WARC-Refers-To-Date: 2020-01-01T00:00:00Z")))
	sh.Run(0, "check", ".").Prints("").Says("1 file with no leading warcinfo", "1 file with no WARC-Filename", "1 file with WARC 1.1 fields", "1 file with responses before")
}
