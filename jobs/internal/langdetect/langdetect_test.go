package langdetect

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

func TestDetect(t *testing.T) {
	menu := strings.Repeat("Home\nLogin\nSearch\n", 200)
	for _, c := range []struct{ want, text string }{
		{"eng", "The wheel turns again after a winter of repairs, and the mill is grinding flour for the whole valley."},
		{"deu", menu + "Unser Mehl kommt aus der alten Mühle, und wir backen daraus jeden Morgen frisches Brot für die ganze Stadt und das Land."},
		{"jpn", "東京都立水車博物館の営業時間変更と臨時休館日程について"},
		{"zho", "Old Mill Flour 我们的面粉来自河边的老磨坊，每天早上都烤新鲜的面包。"},
		{"ara", "يأتي الدقيق من الطاحونة القديمة على النهر ونحن نخبز الخبز في كل صباح من أجل الناس في المدينة"},
		{"", ""}, {"", "404 Not Found"}, {"", "12345 67890 12345 67890 12345 67890"},
	} {
		if got := Detect([]byte(c.text)); got != c.want {
			t.Errorf("%.40q: got %q, want %q", c.text, got, c.want)
		}
	}
}

// TestAgreement compares with Common Crawl's labels, and with what the pages of
// the corpus declare. With -v it prints the shares.
func TestAgreement(t *testing.T) {
	for pattern, least := range map[string]float64{"samples/commoncrawl/pair-2026-12/test.wet": 0.9, "corpus/pages-*.warc.gz": 0.9} {
		files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "."), pattern))
		agreed, all := 0, 0
		for _, file := range files {
			eachLabelled(t, file, func(label string, text []byte) {
				if all++; Detect(text) == label {
					agreed++
				}
			})
		}
		t.Logf("%s: %d of %d", pattern, agreed, all)
		if all == 0 || float64(agreed) < least*float64(all) {
			t.Errorf("%s: only %d of %d agree", pattern, agreed, all)
		}
	}
}

func eachLabelled(t *testing.T, file string, visit func(label string, text []byte)) {
	f, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for p, err := range page.NewReader(warc.NewReader(f, nil), &page.ReaderOptions{Need: page.Text | page.Language}).All() {
		if errors.Is(err, io.ErrUnexpectedEOF) { // as the WET sample ends
			return
		} else if err != nil {
			t.Fatal(err)
		}
		text, _ := p.AppendText(nil)
		if labels, _ := p.Languages(); len(labels) > 0 {
			visit(labels[0], text)
		}
	}
}
