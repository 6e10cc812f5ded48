package index

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

// withUnlabelledIndex indexes an English page, two German ones and a missing one.
func withUnlabelledIndex(t *testing.T) *clitest.Shell {
	sh := clitest.New(t)
	sh.Write("a.warc.gz", fixture.Archive(
		fixture.Page{URL: "http://a.test/", Body: `<html lang="en">` + fixture.Links("yes")},
		fixture.Page{URL: "http://b.test/", Body: `<html lang="de">` + fixture.Links("ja")},
		fixture.Page{URL: "http://c.test/", Body: `<html lang="de">` + fixture.Links("doch")},
		fixture.Page{URL: "http://d.test/", Status: 404}))
	run(sh, 0, "index a.warc.gz -o a.cdxj")
	return sh
}

func TestAQueryIsRefusedOnlyIfNoRowCouldBeJudged(t *testing.T) {
	t.Parallel()
	sh := withUnlabelledIndex(t)
	run(sh, 2, "query * --index a.cdxj --lang de").Prints("").Says("no languages for 3 matching pages")
	out := run(sh, 0, `query * --index a.cdxj --where language=="deu"||status==404`).Says("left out")
	if !strings.Contains(out.Stdout, "d.test") {
		t.Errorf("the missing page is not among\n%s", out.Stdout)
	}
}

func TestADamagedRecordDoesNotUseUpTheLimit(t *testing.T) {
	t.Parallel()
	sh := withUnlabelledIndex(t)
	english := parse(sh.Read("a.cdxj"))[0]
	archive := []byte(sh.Read("a.warc.gz"))
	copy(archive[english.Offset+english.Length/2:], "damaged!")
	sh.Write("a.warc.gz", archive)
	run(sh, 3, "run anchors --url * --index a.cdxj --lang de --limit 1 --format csv").Prints("text,count\nja,1\n")
}
