package page_test

import (
	"testing"

	"github.com/warcmill/warcmill/page"
)

func TestImagesLeaveLinksAsTheyAre(t *testing.T) {
	p := first(response("text/html", `<a href="a?x&amp;y"><img src=i data-src=j.png alt="A &amp; B"></a>`))
	more := must(p.LinksWithImages())
	expect(t, "the links with images", len(more), 3)
	expect(t, "the text of their anchor", more[0].Text, "A & B")
	expect(t, "the added attribute", more[2].Attr, "data-src")
	expect(t, "the image", must(p.Images())[0].URL(), more[2].URL())

	links := must(p.Links())
	expect(t, "the links", len(links), 2)
	expect(t, "their texts", links[0].Text+links[1].Text, "")
	expect(t, "the anchor", describe(must(p.Anchors())), describe(links[:1]))
}

func TestAppendedLinksKeepWhatWasThere(t *testing.T) {
	p := first(response("text/html", `<a href=a>A</a><img src=i srcset="i 1x, j 2x">`))
	want := must(p.LinksWithImages())
	for _, spare := range []int{0, 2, 100} {
		dst := append(make([]page.Link, 0, 1+spare), page.Link{Href: "kept"})
		got := must(p.AppendLinksWithImages(dst))
		expect(t, "the first link", got[0].Href, "kept")
		expect(t, "the others", describe(got[1:]), describe(want))
		expect(t, "the links in used memory", describe(must(p.AppendLinksWithImages(got[:0]))), describe(want))
	}
}
