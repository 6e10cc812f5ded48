package jobs

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/mapreduce"
)

// expectDamage runs a job on a costly page between two plain ones, which it must
// still take.
func expectDamage(t *testing.T, job *mapreduce.Job, costly fixture.Page, cause string) {
	t.Helper()
	before, after := fixture.Page{URL: "https://a.test/robots.txt", Body: "<p>a"}, fixture.Page{URL: "https://z.test/robots.txt", Body: "<p>z"}
	input := archiveOf(t, before, costly, after)
	result, err := mapreduce.Run(t.Context(), job, mapreduce.Config{Inputs: []string{input}, Writer: io.Discard})
	if err != nil || result.Pages != 2 || len(result.Damage) != 1 {
		t.Fatalf("got %d pages, %v, %v", result.Pages, result.Damage, err)
	}
	if d := result.Damage[0]; d.Offset != int64(len(fixture.Archive(before))) || !strings.Contains(d.Cause, cause) {
		t.Errorf("got %+v", d)
	}
}

func longBase(prefix string) fixture.Page {
	base := `<base href="` + prefix + strings.Repeat("a", 100_000) + `/">`
	return fixture.Page{URL: "https://a.test/", Body: base + strings.Repeat("<a href=p>t</a>", 5000) + "<a href=//c.test/x>c</a><a href=http://[>bad</a>"}
}

func TestHostsOfLinksNeedNoCopyOfALongBase(t *testing.T) {
	input := archiveOf(t, longBase("http://user@b.test:81/"))
	type edge struct {
		To    string
		Count int
	}
	expectRows(t, Hostgraph(HostgraphOptions{}), input, edge{"b.test", 5000}, edge{"c.test", 1})
	type anchor struct {
		Text  string
		Count int
	}
	expectRows(t, Anchors(AnchorsOptions{External: true}), input, anchor{"c", 1}, anchor{"t", 5000})
	type link struct{ Target string }
	expectRows(t, Links(LinksOptions{To: []string{"c.test"}}), input, link{"http://c.test/x"})
}

func TestFewLinksResolveAgainstALongBase(t *testing.T) {
	base := "http://b.test/" + strings.Repeat("a", 1000) + "/"
	input := archiveOf(t, fixture.Page{URL: base, Body: "<a href=p>t</a>"})
	type row struct{ Target string }
	expectRows(t, Links(LinksOptions{}), input, row{base + "p"})
	expectRows(t, Anchors(AnchorsOptions{ByTarget: true}), input, row{base + "p"})
}

func TestManyCopiesOfALongBaseAreDamage(t *testing.T) {
	expectDamage(t, Links(LinksOptions{}), longBase("http://b.test/"), "long base URL")
	expectDamage(t, Anchors(AnchorsOptions{ByTarget: true}), longBase("http://b.test/"), "long base URL")
	expectDamage(t, Hostgraph(HostgraphOptions{}), longBase("ftp://b.test/"), "long base URL")
	var distinct strings.Builder
	for i := range 70_000 {
		distinct.WriteString("<a href=/" + strconv.Itoa(i) + "></a>")
	}
	longURL := fixture.Page{URL: "http://b.test/" + strings.Repeat("a", 2000), Body: "<base href=/>" + distinct.String()}
	expectDamage(t, Hostgraph(HostgraphOptions{By: "url"}), longURL, "long base URL")
	expectDamage(t, Hostgraph(HostgraphOptions{By: "url"}), longBase("http://b.test/"), "long base URL")
	robots := fixture.Page{URL: "https://b.test/" + strings.Repeat("a", 100_000) + "/robots.txt", Body: strings.Repeat("Sitemap: s.xml\n", 5000)}
	expectDamage(t, Sitemaps(SitemapsOptions{}), robots, "long base URL")
	expectDamage(t, python(t, ExecOptions{Send: []string{"links"}}, "answer()"), longBase("http://b.test/"), "resolved links")
}

func TestManyCopiesOfAnImagesLabelAreDamage(t *testing.T) {
	long := strings.Repeat("a", 100_000)
	figure := "<figure>" + strings.Repeat("<img src=i>", 5000) + "<figcaption>" + long
	expectDamage(t, Images(ImagesOptions{}), fixture.Page{URL: "https://b.test/", Body: figure}, "captions")
	srcset := `<img alt=` + long + ` srcset="` + strings.Repeat("i, ", 5000) + `">`
	expectDamage(t, Links(LinksOptions{}), fixture.Page{URL: "https://b.test/", Body: srcset}, "alts")
	base := `<base href="/` + long + `/">` + strings.Repeat("<img src=i>", 5000)
	expectDamage(t, Images(ImagesOptions{}), fixture.Page{URL: "https://b.test/", Body: base}, "long base URL")
}

func TestCostlySelectionIsDamage(t *testing.T) {
	nested := fixture.Page{URL: "https://b.test/", Body: strings.Repeat("<div>", 400) + strings.Repeat("text ", 100_000)}
	expectDamage(t, Select(SelectOptions{Each: "div", CSS: []string{"a=div:matches(^x)"}}), nested, "budget")
	var bodies bytes.Buffer
	for i := range 10_000 {
		fmt.Fprintf(&bodies, "<body a%d=1>", i)
	}
	expectDamage(t, Select(SelectOptions{XPath: []string{"a=//title"}}), fixture.Page{URL: "https://b.test/", Body: bodies.String()}, "tree")
}

func TestCostlyPatternIsDamage(t *testing.T) {
	costly := fixture.Page{URL: "https://b.test/", Body: strings.Repeat("b", 2<<20) + "xy"}
	expectDamage(t, Grep(GrepOptions{Patterns: []string{"b.*(?:xy){1,1000}"}}), costly, "budget")
}

func TestExecSumDoesNotWrap(t *testing.T) {
	job := python(t, ExecOptions{Sum: true}, `answer(counts={"a": 2**62})`)
	var out bytes.Buffer
	_, err := mapreduce.Run(t.Context(), job, mapreduce.Config{Inputs: []string{twoPages(t)}, Writer: &out})
	if err == nil || !strings.Contains(err.Error(), "does not fit in int64") || strings.Contains(err.Error(), "panic") || out.Len() > 0 {
		t.Errorf("got %q, %v", &out, err)
	}
}
