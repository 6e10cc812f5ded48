// Package report_test runs report as a real process, and reads its pages.
package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

type page struct {
	t *testing.T
	*goquery.Document
}

func parse(t *testing.T, html string) page {
	t.Helper()
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(html))
	if err != nil {
		t.Fatal(err)
	}
	return page{t, doc}
}

func reportOf(t *testing.T, sh *clitest.Shell, dir string) page {
	t.Helper()
	return parse(t, sh.Run(0, "report", dir).Stdout)
}

// rows returns each row of a section's table, with | between its cells.
func (p page) rows(section string) []string {
	return p.Find("#" + section + " tbody tr").Map(func(_ int, row *goquery.Selection) string {
		return strings.Join(row.Find("td:not(.bar)").Map(func(_ int, cell *goquery.Selection) string { return cell.Text() }), "|")
	})
}

func (p page) has(section string, want ...string) {
	p.t.Helper()
	if got := p.rows(section); !slices.Equal(got, want) {
		p.t.Errorf("%s has %q, want %q", section, got, want)
	}
}

func (p page) isJudged(want string) {
	p.t.Helper()
	if got := p.Find("section").First().Find("h2").Text(); got != want {
		p.t.Errorf("the page begins with %q, want %q", got, want)
	}
}

func words(line string) []string { return strings.Fields(line) }
