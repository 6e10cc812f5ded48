package htmlscan

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/testkit/htmltest"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

var pieces = []string{
	"<", "<", ">", ">", "</", "/>", "/", "=", `="`, `='`, `"`, `'`, " ", "\n", "\t", "é", "a", "b", "x-y", "h1", "href",
	"<a ", "<a>", "</a>", "<p class=\"c d\">", "<DIV id='e'>", "</div>", "<blockquote>", "<br/>", "<i t=\"a>b\">",
	"<!--", "-->", "--!>", "-", "<!", "<?", "<script>", "<script", "</script>", "</SCRIPT ", "<style>", "</style>",
	"<title>", "</title>", "<textarea>", "</textarea>", "<noscript>", "&amp;", "&lt", "&#65", "&notit;", "&",
	"some plain text that is long enough to cross from one block of the index into the next",
}

var oddPieces = append([]string{
	"<svg>", "</svg>", "<math>", "<mi>", "<foreignObject>", "</foreignObject>", "<![CDATA[", "]]>", "<!DOCTYPE x",
	"</noscript>", "<iframe>", "<iframe/>", "</iframe>", "<script/>",
	` b="c"`, ` href="x y='z'"`, ` ID=""`, ` x-y="` + strings.Repeat("v", 70) + `"`, strings.Repeat(` t="u"`, 9),
	" " + strings.Repeat("a", 32), "\x00", "\r", "\r\n", "\x01", "\x11",
}, pieces...)

// compareWithXNet runs x/net's tokenizer beside the scanner. That one leaves
// to its caller what the scanner decides about SVG and noscript.
func compareWithXNet(t *testing.T, src []byte) {
	t.Helper()
	var s Scanner
	var got, want tokenList
	type state struct{ raw, cdata bool }
	after := map[int]state{}
	for s.Reset(src); s.Next(); {
		got.addStep(&s)
		checkPicks(t, &s)
		if s.IsImplied() {
			return // TestImpliedEndTags covers where the scanner leaves the standard.
		}
		after[s.end] = state{s.nextMode != Normal, s.foreign.depth > 0}
	}
	z := html.NewTokenizer(bytes.NewReader(src))
	for pos := 0; z.Next() != html.ErrorToken; {
		pos += len(z.Raw())
		if string(z.Raw()) == "</>" {
			continue // x/net makes it an empty comment
		}
		tok := z.Token()
		switch tok.Type {
		case html.TextToken:
			want.addText(tok.Data)
			continue
		case html.CommentToken:
			want = append(want, token{kind: Comment})
		case html.DoctypeToken:
			want.addDoctype(tok.Data)
		case html.EndTagToken:
			want = append(want, token{kind: EndTag, data: tok.Data})
		default:
			var attrs []string
			seen := map[string]bool{}
			for _, a := range tok.Attr {
				if !seen[a.Key] {
					attrs, seen[a.Key] = append(attrs, a.Key+"="+a.Val), true
				}
			}
			want.addStartTag(tok.Data, attrs, false)
			if !after[pos].raw && (after[pos].cdata || tok.Data == "noscript") {
				z.NextIsNotRawText()
			}
		}
		z.AllowCDATA(after[pos].cdata)
	}
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) {
			t.Fatalf("%d tokens, want %d, in %.2000q", len(got), len(want), src)
		}
		// x/net decodes references in comments; the vectors cover both of these.
		if got[i].selfClosing = false; got[i].kind == Comment {
			got[i].data = ""
		}
		if got[i] != want[i] {
			t.Fatalf("token %d is %v, want %v, in %.2000q", i, got[i], want[i], src)
		}
	}
}

func TestCorpusAgainstXNet(t *testing.T) {
	for _, p := range htmltest.Corpus(t) {
		compareWithXNet(t, p.Body)
		checkFastPaths(t, p.Body)
	}
}

type step struct {
	from, start, end int
	kind             Kind
	tag              Tag
	mode             Mode
	code             bool
}

func stepOf(s *Scanner) step { return step{s.from, s.start, s.end, s.kind, s.tag, s.mode, s.code} }

var sought = NewSet(A, H1, Blockquote, Title)

// checkFastPaths compares Next and Seek with the tokenizer that uses no index.
func checkFastPaths(t *testing.T, src []byte) {
	t.Helper()
	var next, seek Scanner
	compareWithCareful(t, src, &next, &seek)

	// One has kept a part of the index, and the other first that of another document.
	next.KeepIndex()
	next.Reset(src)
	next.SeekUpTo(sought, len(src)/2)
	seek.KeepIndex()
	seek.Reset(src[len(src)/3:])
	seek.Seek(NewSet())
	seek.DropIndex()
	seek.KeepIndex()
	compareWithCareful(t, src, &next, &seek)
	compareWithCareful(t, src, &seek, &next)
}

func compareWithCareful(t *testing.T, src []byte, next, seek *Scanner) {
	t.Helper()
	var careful Scanner
	careful.Reset(src)
	next.Reset(src)
	seek.Reset(src)
	for careful.nextCarefully() {
		want := stepOf(&careful)
		if !next.Next() || stepOf(next) != want {
			t.Fatalf("Next gives %+v, want %+v, in %.2000q", stepOf(next), want, src)
		}
		if sought[want.tag] && (!seek.Seek(sought) || stepOf(seek) != want) {
			t.Fatalf("Seek gives %+v, want %+v, in %.2000q", stepOf(seek), want, src)
		}
	}
	if next.Next() || seek.Seek(sought) || careful.end != len(src) {
		t.Fatalf("the scanners do not all stop at the end of %.2000q", src)
	}
}

var (
	pickedList  = strings.Fields("a b t id href class x-y h1 data-src")
	pickedNames = NewNames(pickedList...)
)

func checkPicks(t *testing.T, s *Scanner) {
	picks := s.Pick(pickedNames)
	for i, name := range pickedList {
		if got, want := picks.Value(i), s.Attr(name); !bytes.Equal(got, want) || (got == nil) != (want == nil) {
			t.Fatalf("Pick gives %s=%q, want %q, in %q", name, got, want, s.Markup())
		}
	}
}

// checkAny holds for any bytes at all.
func checkAny(t *testing.T, src []byte) {
	t.Helper()
	checkFastPaths(t, src)
	var s Scanner
	var whole []byte
	var tokens tokenList
	for s.Reset(src); s.Next(); {
		whole = append(append(whole, s.Text()...), s.Markup()...)
		tokens.addStep(&s)
		if name := s.AppendName(nil); s.Tag() != Tag(max(0, slices.Index(tagNames[:], string(name)))) {
			t.Fatalf("%q is taken for %q", name, s.Tag())
		}
		checkPicks(t, &s)
		for name, want := range attrsOf(&s) {
			if v := s.Attr(name); !strings.Contains(name, replacement) && (v == nil || !bytes.Equal(v, want)) {
				t.Fatalf("Attr gives %s=%q, want %q, in %q", name, v, want, s.Markup())
			}
		}
	}
	if !bytes.Equal(whole, src) {
		t.Fatalf("the steps do not add up to %q", src)
	}
	for _, tok := range tokens {
		if utf8.Valid(src) && !utf8.ValidString(tok.data+tok.attrs) {
			t.Fatalf("%v is not UTF-8, from %q", tok, src)
		}
	}
	if got, want := indexRawStop(src, 's'), indexRawStopGo(src, 's'); got != want {
		t.Fatalf("raw text stops at %d, want %d, in %q", got, want, src)
	}
}

// x/net leaves an escaped script at a "<" that begins no tag, which the
// standard does not. TestScriptEnd covers such input instead.
var doubleEscapable = regexp.MustCompile(`(?s)<script.*<!--.*<script`)

func TestScriptEnd(t *testing.T) {
	pieces := []string{"<!--", "-->", "<script>", "<SCRIPT ", "</script>", "</script/", "</script", "<", ">", "-", "!", "x"}
	rng := rand.New(rand.NewPCG(5, 6))
	for range 50000 {
		src := htmltest.Soup(rng, pieces, 20)
		want, escapes := 0, 0
		for ; want < len(src) && (escapes == 2 || !isTag(src[want:], "</", "script")); want++ {
			switch rest := src[want:]; {
			case escapes == 0 && hasPrefix(rest, "<!--"), isTag(rest, "</", "script"):
				escapes = 1
			case escapes == 1 && isTag(rest, "<", "script"):
				escapes = 2
			case hasPrefix(rest, "-->"):
				escapes = 0
			}
		}
		if got := rawEnd(src, 0, ScriptData, "script"); got != want {
			t.Fatalf("%q ends at %d, want %d", src, got, want)
		}
	}
}

func TestImpliedEndTags(t *testing.T) {
	for src, want := range map[string]string{
		`<noscript><iframe src="/t"/></noscript><p>a<iframe>b</iframe>`: `<noscript><iframe src="/t"/>[/iframe]</noscript><p>a<iframe>b</iframe>`,
		`<noscript><iframe>x</NOSCRIPT ><p>a`:                           `<noscript><iframe>x[/iframe]</NOSCRIPT ><p>a`,
		`<noscript><style></noscript>a<style>b</style>`:                 `<noscript><style>[/style]</noscript>a<style>b</style>`,
		`<script src="a"/><p>b<script>c</script>`:                       `<script src="a"/>[/script]<p>b<script>c</script>`,
		`<title/><textarea />a`:                                         `<title/>[/title]<textarea />[/textarea]a`,
		`<script src="a"/>if (a<b) c()</script>`:                        "",
		`<script src=a/><p>b`:                                           "",
		`<noscript><style>a</style></noscript><iframe></noscript>b`:     "",
		`<svg><title/></svg>a`:                                          "",
	} {
		var s Scanner
		var got []byte
		for s.Reset([]byte(src)); s.Next(); {
			got = append(append(got, s.Text()...), s.Markup()...)
			if s.IsImplied() {
				got = append(s.AppendName(append(got, "[/"...)), ']')
			}
		}
		if string(got) != cmp.Or(want, src) {
			t.Errorf("%s is read as %s", src, got)
		}
	}
}

func TestRandomMarkup(t *testing.T) {
	testenv.Slow(t)
	rng, fence := rand.New(rand.NewPCG(1, 2)), htmltest.NewFence(t)
	for i := range 10000 {
		if src := htmltest.Soup(rng, pieces, 60); !doubleEscapable.Match(src) {
			compareWithXNet(t, append(src, "\n'\"-->\n'\"--></script>."...))
		}
		checkAny(t, fence.Place(htmltest.Soup(rng, oddPieces, 300), 0, i%2 == 0))
	}
}

func FuzzScanner(f *testing.F) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add(htmltest.Soup(rng, oddPieces, 80))
	}
	f.Fuzz(checkAny)
}

func TestEveryName(t *testing.T) {
	for _, name := range tagNames {
		for _, variant := range []string{name, strings.ToUpper(name), name + "x", name + "-x", name + "\x00", name + "\x11"} {
			checkAny(t, []byte("<p><"+variant+"></"+variant+" >"+strings.Repeat(" ", 100)))
		}
	}
}

// The index may stop early, but it is of no use if it does so on plain tags.
func TestIndexCoversOrdinaryTags(t *testing.T) {
	fence := htmltest.NewFence(t)
	for unit, perUnit := range map[string]int{"<>": 2, `<a b="c" d = 'e' f=g>it's "x"</a`[:31] + ">": 4} {
		window := fence.Place(bytes.Repeat([]byte(unit), windowSize/len(unit)), 0, true)
		var got, want marks
		n := markTags(&got, window)
		if n != windowSize/len(unit)*perUnit || n != markTagsGo(&want, window) || !slices.Equal(got[:n], want[:n]) {
			t.Errorf("%s: %d marks", unit, n)
		}
	}
}

func TestForeignContent(t *testing.T) {
	const probe = "<style><![CDATA[x]]>"
	for prefix, foreign := range map[string]bool{
		"": false, "<svg>": true, "<math>": true, "<svg/>": false, "<svg a=b/>": true, "<svg></svg>": false,
		"<svg><svg></svg>": true, "<svg><g><path/></g>": true, "<svg></span2>": true, "<svg><a></a>": true,
		"<svg><p>": false, "<svg><font>": true, "<svg><font size=1>": false, "<div><svg></div>": false,
		"<svg><title>": false, "<svg><title></title>": true, "<svg><title/>": true, "<math><title>": true,
		"<svg><foreignObject><p></p>": false, "<svg><foreignObject><p></p></foreignObject>": true,
		"<math><mi>": false, "<svg><mi>": true, "<math><annotation-xml>": true,
		"<math><annotation-xml encoding=TEXT/html>": false, "<math><annotation-xml><svg><desc>": false,
	} {
		var s Scanner
		for s.Reset([]byte(prefix + probe)); s.Next() && s.Tag() != Style; {
			continue
		}
		s.Next()
		if isCDATA := s.Kind() == CDATA; isCDATA != foreign || !s.IsCode() {
			t.Errorf("after %q: CDATA %v, code %v", prefix, isCDATA, s.IsCode())
		}
	}
}

func TestManyAttributes(t *testing.T) {
	src := []byte("<p")
	for i := range 2000 {
		src = append(src, ' ', byte('a'+i%26), byte('A'+i/26%26), '=', byte('0'+i/676))
	}
	var s Scanner
	s.Reset(append(src, '>'))
	s.Next()
	if attrs := attrsOf(&s); len(attrs) != 676 || string(s.Attr("zz")) != "0" {
		t.Errorf("%d attributes", len(attrs))
	}
}

func TestNoAllocation(t *testing.T) {
	src := bytes.Repeat([]byte(`<p ID=a id=b title="&euro;">x &copy; y<!-- z --><svg><a/></svg><script>1</script>`), 100)
	var s Scanner
	var buf []byte
	if n := testing.AllocsPerRun(5, func() {
		for s.Reset(src); s.Next(); {
			buf = s.AppendName(s.AppendData(s.AppendText(buf[:0])))
			s.Attr("title").Decode(&buf)
			s.Pick(pickedNames)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkNext(b *testing.B) {
	var s Scanner
	htmltest.Benchmark(b, func(p htmltest.Page) {
		for s.Reset(p.Body); s.Next(); {
			continue
		}
	})
}

func BenchmarkSeek(b *testing.B) {
	var s Scanner
	tags := NewSet(Base)
	htmltest.Benchmark(b, func(p htmltest.Page) {
		for s.Reset(p.Body); s.Seek(tags); {
			continue
		}
	})
}

// BenchmarkNetTokenizer does the work of BenchmarkNext with x/net/html.
func BenchmarkNetTokenizer(b *testing.B) {
	htmltest.Benchmark(b, func(p htmltest.Page) {
		for z := html.NewTokenizer(bytes.NewReader(p.Body)); z.Next() != html.ErrorToken; {
			continue
		}
	})
}
