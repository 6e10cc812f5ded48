package jobs

import (
	"strconv"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestSelect(t *testing.T) {
	input := archiveOf(t, fixture.Page{URL: "https://shop.test/", Body: `<h1>Our <i>fl</i>our<br>&lt;new&gt;<style>x{}</style></h1><script>a<b</script>
<div class=item id=rye><h2>Rye</h2><a href="mailto:a@shop.test">Mail</a><a href=/rye>More</a></div>
<div class=item id=spelt><h2> Spelt </h2></div>`}, fixture.Page{URL: "https://empty.test/", Body: "<p>"})
	type row struct{ A, B, C string }
	expectRows(t, Select(SelectOptions{CSS: []string{"a=h1", `b=a[href*="@"]`, "c=script"}}), input, row{"Our flour <new>", "Mail", "a<b"})
	expectRows(t, Select(SelectOptions{XPath: []string{"a=//h1", "b=//a[2]/@href", "c=//h2/text()"}, KeepEmpty: true}), input, row{"Our flour <new>", "/rye", "Rye"}, row{})
	expectRows(t, Select(SelectOptions{Each: ".item", CSS: []string{"a=@ID", "b=h2"}, XPath: []string{"c=count(.//a)"}}), input, row{"rye", "Rye", "2"}, row{"spelt", "Spelt", "0"})
	type lists struct{ A, B []string }
	expectRows(t, Select(SelectOptions{All: true, CSS: []string{"a=div, h2@id"}, XPath: []string{"b=//table"}}), input, lists{[]string{"rye", "spelt"}, []string{}})
}

func TestSelectOnCorpus(t *testing.T) {
	type row struct{ URL, Heading, Image, Forms, Language string }
	job := Select(SelectOptions{CSS: []string{"heading=h1", "image=img@src"}, XPath: []string{"forms=count(//form)", "language=/html/@lang"}})
	compareOnCorpus(t, job, func(r row) string { return r.URL }, func(p referencePage, rows []row) bool {
		heading := p.tree.Find("h1").First().Clone()
		heading.Find("script, style").Remove()
		want := row{p.URL, withoutSpace(heading.Text()), p.tree.Find("img[src]").AttrOr("src", ""), strconv.Itoa(p.tree.Find("form").Length()), p.tree.Find("html").AttrOr("lang", "")}
		if len(rows) != 1 {
			return false
		}
		rows[0].Heading = withoutSpace(rows[0].Heading)
		return rows[0] == want
	})
}
