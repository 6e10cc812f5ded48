package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

// The scan knows nothing of tokens. Each text is made twice: as it is spelled, and plainly,
// with one spelling of each word and one space between words.

// A script has pieces, each with its plain spelling first.
type script struct {
	pieces string
	// isSpaced says that a piece is a word, where otherwise several make one.
	isSpaced bool
}

var scripts = []script{
	{"cafe/Café/CAFE\u0301 strasse/Straße rye/RYE/Ｒｙｅ ryes mill lodz/Łódź viet/Việt and/AND not/NOT near/NEAR 42/４２ the/The of", true},
	{"хлеб/ХЛЕБ еж/Ёж рожь мука мельница οδος/ΟΔΌΣ ψωμι/ψωμί και", true},
	{"كتاب/كِتَاب خبز طحين שלום/שָׁלוֹם לחם", true},
	{"हिन्दी हिन्द रोटी रोटा कि की क का आटा கல் கல அரிசி চাল", true},
	{"東 京 都 大 学 面 包 麦", false},
	{"パ/ﾊﾟ ン/ﾝ ハ/ﾊ ー/ｰ の か が 粉", false},
	{"학 교 하 빵 가 강", false},
	{"ข้ ข า ว กิ ก น ปั ง", false},
}

type text struct{ spelled, plain string }

func (s script) word(random *rand.Rand, most int) (w text) {
	pieces := words(s.pieces)
	for range 1 + random.IntN(most) {
		spellings := strings.Split(pieces[random.IntN(len(pieces))], "/")
		w.spelled += spellings[random.IntN(len(spellings))]
		w.plain += spellings[0]
		if s.isSpaced {
			break
		}
	}
	return w
}

func (s script) text(random *rand.Rand, words int) (t text) {
	separators := []string{" ", " ", ", ", "\n", "。", " — ", "-", "\u00a0"}
	t.plain = " "
	for range words {
		w := s.word(random, 6)
		t.spelled += w.spelled + separators[random.IntN(len(separators))]
		t.plain += w.plain + " "
	}
	return t
}

func (s script) isIn(plain, wanted string) bool {
	if s.isSpaced {
		return strings.Contains(plain, " "+wanted+" ")
	}
	for at := range plain {
		rest, found := strings.CutPrefix(plain[at:], wanted)
		if next, _ := utf8.DecodeRuneInString(rest); found && !unicode.IsMark(next) {
			return true
		}
	}
	return false
}

type page struct {
	host        string
	title, body text
}

var hosts = []string{"a.example", "www.a.example", "aa.example", "b.test"}

func madeUpPages(random *rand.Rand, n int) (pages []page, rows []row) {
	for i := range n {
		s, other := scripts[i%len(scripts)], scripts[random.IntN(len(scripts))]
		first, second := s.text(random, random.IntN(25)), other.text(random, random.IntN(4))
		p := page{hosts[random.IntN(len(hosts))], s.text(random, random.IntN(3)), text{first.spelled + second.spelled, first.plain + second.plain[1:]}}
		pages = append(pages, p)
		rows = append(rows, row{fmt.Sprintf("https://%s/p%d", p.host, i), p.title.spelled, p.body.spelled})
	}
	return pages, rows
}

// A query is its text, and what it says of a page.
type query struct {
	text  string
	holds func(page) bool
}

func (s script) term(random *rand.Rand) (q query) {
	w := s.word(random, 3)
	switch random.IntN(8) {
	case 0:
		site := hosts[random.IntN(len(hosts))]
		return query{"site:" + site, func(p page) bool { return strings.HasSuffix("."+p.host, "."+site) }}
	case 1, 2:
		next := s.word(random, 1)
		w = text{`"` + w.spelled + " " + next.spelled + `"`, w.plain + " " + next.plain}
	}
	return query{w.spelled, func(p page) bool { return s.isIn(p.title.plain, w.plain) || s.isIn(p.body.plain, w.plain) }}
}

func (s script) clause(random *rand.Rand) query {
	a, b := s.term(random), s.term(random)
	switch random.IntN(5) {
	case 0:
		return query{"-" + a.text, func(p page) bool { return !a.holds(p) }}
	case 1:
		return query{a.text + " OR " + b.text, func(p page) bool { return a.holds(p) || b.holds(p) }}
	}
	return a
}

func (s script) query(random *rand.Rand) query {
	a := s.clause(random)
	if random.IntN(2) == 0 {
		return a
	}
	b := s.query(random)
	return query{a.text + " " + b.text, func(p page) bool { return a.holds(p) && b.holds(p) }}
}

func TestHitsEqualAPlainScan(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(22, 1))
	pages, rows := madeUpPages(random, 4000)
	sh := clitest.New(t)
	sh.Write("rows.jsonl", jsonLines(t, rows))
	sh.Run(0, words("run fulltext rows.jsonl -o ix --partitions 3")...)
	withHits := 0
	for i := range 200 {
		q := scripts[i%len(scripts)].query(random)
		var want []string
		for number, p := range pages {
			if q.holds(p) {
				want = append(want, rows[number].URL)
			}
		}
		got := urlsOf(hits(t, sh, "ix", q.text, "--limit", "0", "--fields", "url"))
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Errorf("%s has %d hits, and the scan %d", q.text, len(got), len(want))
		}
		withHits += min(len(want), 1)
	}
	if withHits < 150 {
		t.Errorf("only %d queries have hits", withHits)
	}
}

func TestOrderDoesNotDependOnTheParts(t *testing.T) {
	t.Parallel()
	_, rows := madeUpPages(rand.New(rand.NewPCG(22, 2)), 1000)
	sh := clitest.New(t)
	sh.Write("rows.jsonl", jsonLines(t, rows))
	sh.Run(0, words("run fulltext rows.jsonl -o one")...)
	sh.Run(0, words("run fulltext rows.jsonl -o seven --partitions 7")...)
	for _, q := range []string{"rye OR 東京 OR хлеб", "the mill", "-rye", "site:a.example"} {
		want := hits(t, sh, "one", q, "--limit", "0")
		if !slices.Equal(hits(t, sh, "seven", q, "--limit", "0"), want) || !slices.Equal(hits(t, sh, "seven", q), want[:10]) {
			t.Errorf("%s has another order in seven parts", q)
		}
	}
}
