package langid

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/warcmill/warcmill/internal/content/fasttext"
	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

const (
	english    = "The wheel turns again after a winter of repairs, and the mill is grinding flour for the whole valley."
	german     = "Unser Mehl kommt aus der alten Mühle, und wir backen daraus jeden Morgen frisches Brot für die ganze Stadt und das Land."
	vietnamese = "Mỗi buổi sáng chúng tôi nướng bánh mì từ bột của nhà máy cũ bên sông cho người dân trong thành phố."
	japanese   = "東京都立水車博物館の営業時間変更と臨時休館日程について"
)

func TestDetect(t *testing.T) {
	menu := strings.Repeat("Home\nLogin\nSearch the site\nContact us\n", 200)
	d := New()
	for _, c := range []struct{ language, script, text string }{
		{"eng", "Latn", english},
		{"eng", "Latn", strings.ToUpper(english)},
		{"deu", "Latn", menu + german},
		{"deu", "Latn", english + " " + strings.Repeat(german+" ", 20000)},
		{"vie", "Latn", norm.NFD.String(vietnamese)},
		{"jpn", "Jpan", japanese},
		{"zho", "Hans", "Old Mill Flour 我们的面粉来自河边的老磨坊，每天早上都烤新鲜的面包。"},
		{"zho", "Hant", "我們的麵粉來自河邊的老磨坊，這裡每天早上都會烤新鮮的麵包。"},
		{"kor", "Kore", "우리는 매일 아침 강가의 오래된 방앗간에서 가져온 밀가루로 빵을 굽습니다."},
		{"rus", "Cyrl", "Old Mill Premium Flour: мы каждое утро печём свежий хлеб из муки, которую привозят со старой мельницы."},
		{"ara", "Arab", "يأتي الدقيق من الطاحونة القديمة على النهر ونحن نخبز الخبز في كل صباح من أجل الناس في المدينة"},
	} {
		got := d.Detect([]byte(c.text))
		if got.Language != c.language || got.Script != c.script || got.Score < 0.5 {
			t.Errorf("%.40q: got %v, want %s in %s", c.text, got, c.language, c.script)
		}
	}
}

// The same digits must come out on every processor.
func TestScoreIsExact(t *testing.T) {
	const want = 0.969
	got := New().Detect([]byte(german)).Score
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatIsNotProseScoresLow(t *testing.T) {
	for _, text := range []string{
		"OK",
		strings.Repeat("s p o n s o r e d o r ", 30),
		"xkq zzvw qpfj wkkd jjhq ppzx vvbq rrtk mmzq ffgx qwrt zxcv",
		"asdf jkl qwer uiop zxcv sdfg hjkl wert yuio xcvb asdfgh",
		"dGhlIHdoZWVsIHR1cm5zIGFnYWluIGFmdGVyIGEgd2ludGVyIG9mIHJlcGFpcnM",
		"for (var i = 0; i < items.length; i++) { total += items[i].price; }\nif (total > limit) { return false; }",
		"def total_price(items):\n    result = 0\n    for item in items:\n        result += item.unit_price * item.count\n    return result",
		"total 1204 5531 8876 2210 9087 1123 4410 7765 3321 and 9981 2204 6670 1830",
		"ᠮᠣᠩᠭᠣᠯ ᠪᠢᠴᠢᠭ",
	} {
		got := New().Detect([]byte(text))
		if got.Score >= 0.5 {
			t.Errorf("%.40q: got %v", text, got)
		}
	}
}

func lid176(t *testing.T) *Detector {
	file, err := os.ReadFile(testenv.Shared(t, "languages/lid.176.ftz"))
	if err != nil {
		t.Fatal(err)
	}
	m, err := fasttext.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return NewFromModel(m)
}

func TestNoLettersNoLanguage(t *testing.T) {
	for _, d := range []*Detector{New(), lid176(t)} {
		for _, text := range []string{"", "12345 67890", "\xff\xfe — 😀", strings.Repeat(" \n", 5000)} {
			got := d.Detect([]byte(text))
			if got != (Result{}) {
				t.Errorf("%.20q: got %v", text, got)
			}
		}
	}
}

func TestUserModel(t *testing.T) {
	d := lid176(t)
	got := d.Detect([]byte(german))
	if got.Language != "deu" || got.Script != "Latn" || !d.Overrules(got, "eng") || d.Overrules(got, "zul") {
		t.Errorf("got %v", got)
	}
	if d.Detect([]byte(strings.ReplaceAll(german, " ", "\n"))) != got {
		t.Error("line breaks change the result")
	}
	got = d.Detect([]byte(japanese))
	if got.Language != "jpn" || got.Script != "Jpan" {
		t.Errorf("got %v", got)
	}
}

func TestLabels(t *testing.T) {
	for label, want := range map[string]Result{
		"en": {Language: "eng"}, "no": {Language: "nor"}, "als": {Language: "gsw"}, "bh": {Language: "bho"},
		"als_Latn": {Language: "sqi", Script: "Latn"}, "cmn_Hani": {Language: "zho", Script: "Hani"},
		"kor_Hang": {Language: "kor", Script: "Kore"}, "zxx_Latn": {Script: "Latn"}, "klingon": {Language: "klingon"},
	} {
		got := parseLabel(label)
		if got != want {
			t.Errorf("%s: got %v, want %v", label, got, want)
		}
	}
}

func TestOverrules(t *testing.T) {
	for _, c := range []struct {
		found    string
		score    float64
		declared string
		want     bool
	}{
		{"deu", Confident, "eng", true}, {"deu", 0.7, "eng", false}, {"deu", 1, "deu", false},
		{"hrv", 1, "bos", false}, {"ind", 1, "msa", false}, {"deu", 1, "gsw", false},
	} {
		if New().Overrules(Result{Language: c.found, Score: c.score}, c.declared) != c.want {
			t.Errorf("%+v fails", c)
		}
	}
}

func TestBuiltinModelIsSmallAndUsesOurCodes(t *testing.T) {
	if len(builtinFile) >= 4e6 {
		t.Errorf("the model has %d bytes", len(builtinFile))
	}
	for _, class := range builtinTable().Classes {
		if langcode.Of(class.Language) != class.Language {
			t.Errorf("%s should be %s", class.Language, langcode.Of(class.Language))
		}
	}
}

func FuzzDetect(f *testing.F) {
	f.Add(german+"\n\u0301"+japanese, uint8(40))
	d := New()
	f.Fuzz(func(t *testing.T, text string, times uint8) {
		long := []byte(strings.Repeat(text, int(times)))
		got := d.Detect(long)
		if got.Score < 0 || got.Score > 1 || (got.Language == "") != (got.Score == 0) || got != New().Detect(long) {
			t.Errorf("got %v", got)
		}
	})
}

// TestAgreement compares with Common Crawl's labels, and with what the pages of
// the corpus declare. With -v it prints the shares.
func TestAgreement(t *testing.T) {
	d := New()
	for pattern, least := range map[string]float64{"samples/commoncrawl/pair-2026-12/test.wet": 0.93, "corpus/pages-*.warc.gz": 0.98} {
		files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "."), pattern))
		agreed, overruled, all := 0, 0, 0
		for _, file := range files {
			eachLabelled(t, file, func(label string, text []byte) {
				found := d.Detect(text)
				all++
				if found.Language == label {
					agreed++
				}
				if d.Overrules(found, label) {
					overruled++
				}
			})
		}
		t.Logf("%s: %d of %d agree, and %d are overruled", pattern, agreed, all, overruled)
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
