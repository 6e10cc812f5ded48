package corpus

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/labelled"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

type textRow struct{ URL, Title, Text string }

func TestMainText(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	first, second := prose(rng, 30), prose(rng, 50)
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(
		fixture.Page{URL: "https://a.test/", Body: sitePage(first, second)},
		fixture.Page{URL: "https://a.test/latin", Type: "text/html; charset=iso-8859-1", Body: "<p>Caf\xe9"},
		fixture.Page{URL: "https://a.test/plain", Type: "text/plain", Body: "<nav>all of it</nav>"},
		fixture.Page{URL: "https://a.test/logo", Type: "image/png", Body: "\x89PNG\r\n\x1a\n"}))
	rows := clitest.Rows[textRow](t, sh.Run(0, "run", "text", "--main", "in.warc.gz").Says("not-text").Stdout)
	want := []string{first + "\n" + second, "Café", "<nav>all of it</nav>"}
	if len(rows) != len(want) {
		t.Fatalf("got %+v", rows)
	}
	for i, row := range rows {
		if row.Text != want[i] {
			t.Errorf("%s gives %q, want %q", row.URL, row.Text, want[i])
		}
	}
	sh.Run(0, "convert", "in.warc.gz", "-o", "in.warc.wet.gz")
	if out := sh.Try("run", "text", "--main", "in.warc.wet.gz").Says("use WARC"); out.Code == 0 {
		t.Error("WET passes for main text")
	}
}

func TestMainTextScore(t *testing.T) {
	shared := filepath.Dir(testenv.Shared(t, "labelled"))
	pages, err := labelled.ReadAll(shared)
	if err != nil {
		t.Fatal(err)
	}
	out := clitest.New(t).Run(0, append([]string{"run", "text", "--main"}, labelled.Archives(shared)...)...)
	texts := map[string]string{}
	for _, row := range clitest.Rows[textRow](t, out.Stdout) {
		texts[row.URL] = row.Text
	}
	groups := labelled.HeldOutGroups(pages)
	for name, least := range map[string]float64{"wcxb": 0.86, "wcxb article": 0.94, "magic": 0.8, "segments": 0.9} {
		if score := labelled.Score(groups[name], texts); !(score >= least) {
			t.Errorf("F1 on %s is %.4f, below %v", name, score, least)
		}
	}
}
