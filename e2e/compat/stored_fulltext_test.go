package compat

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func makeFulltext(_ *testing.T, sh *clitest.Shell) {
	sh.Write("in.warc.gz", fixture.Archive(
		fixture.Page{URL: "https://mill.example/", Body: "<title>Mühle</title><p>Straße 東京、都 ข้าว रोटी 한글 ｶﾞ"},
		fixture.Page{URL: "https://shop.example/", Body: `<a href="https://mill.example/">Roggen</a>`}))
	sh.Run(0, strings.Fields("run fulltext in.warc.gz --anchors -o index")...)
	makeMovable(sh, "index")
}

func TestStoredIndexesAreSearched(t *testing.T) {
	storeIfAsked(t, storedName("fulltext", 1), makeFulltext)
	sh := restore(t, "fulltext", 1)
	sh.Run(0, "search", "index", `muhle strasse "京 都" ข้าว रोटी 한 ガ roggen site:mill.example`, "--fields", "url,title,snippet").
		Prints(`{"url":"https://mill.example/","title":"Mühle","snippet":"Mühle Straße 東京、都 ข้าว रोटी 한글 ｶﾞ"}` + "\n")
}
