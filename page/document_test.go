package page_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestDeepPages(t *testing.T) {
	for _, opening := range []string{"<div>", "<b>", "<div/>", "<table><td>", "<span><div></span>", "<ul><li>", "<p><font a=1><i>", "<svg><g><foreignObject>", "<noscript>"} {
		const depth = 3000
		p := first(response("text/html", strings.Repeat(opening+"x", depth)+"<a href=/deep><b>link</b></a><script>1<2</script>"))
		doc := must(p.Document())
		expect(t, opening+" link", doc.Find("a[href='/deep']").Text(), "link")
		expect(t, opening+" text", doc.Text(), strings.Repeat("x", depth)+"link1<2")
		expect(t, opening+" anchors", describe(must(p.Anchors())), "a/href|https://www.example.com/deep|link|\n")
	}
	p := first(response("text/html", "<main>"+strings.Repeat("<div>", 1000)+strings.Repeat("</div>", 1000)+"<p>in</p></main><p>out"))
	expect(t, "structure after the deep part", must(p.Document()).Find("main > p").Text(), "in")
}

func TestRandomDeepPagesKeepTheirText(t *testing.T) {
	tags := strings.Fields("<div> <div> <span> <p> <li> <ul> <b> <i> <a> <h1> <table><tr><td> <td> <form> <button> <svg> <g/> <dd> <ruby> <br> </b> </p> </a> </x>")
	rng := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		var body strings.Builder
		for range 3000 {
			body.WriteString(tags[rng.IntN(len(tags))] + "x")
		}
		doc := must(first(response("text/html", body.String())).Document())
		expect(t, "letters", len(doc.Text()), 3000)
	}
}

func TestUnclosedFormattingDoesNotMultiply(t *testing.T) {
	const paragraphs = 10_000
	body := "<p>"
	for i := range 400 {
		body += fmt.Sprintf("<font size=%d>", i)
	}
	doc := must(first(response("text/html", body+strings.Repeat("<p>x", paragraphs))).Document())
	expect(t, "text", doc.Text(), strings.Repeat("x", paragraphs))
	if n := doc.Find("*").Length(); n > 10*paragraphs {
		t.Errorf("%d elements", n)
	}
}
