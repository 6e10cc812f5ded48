package extract

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"unicode"

	"golang.org/x/net/html"

	"github.com/warcmill/warcmill/internal/content/charset"
	"github.com/warcmill/warcmill/internal/testkit/htmltest"
)

// The two references below share no code with the package.

type anchor struct{ href, text string }

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	referenceBlocks = wordSet(`address article aside blockquote body br caption center dd details dialog dir div dl dt
		fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol
		optgroup option p plaintext pre search section summary table tbody td tfoot th thead tr ul xmp`)
	referenceHidden = wordSet("script style iframe noembed noframes")
)

func collapsed(s string) string { return strings.Join(strings.Fields(s), " ") }

func hrefOf(attrs []html.Attribute) (string, bool) {
	for _, a := range attrs {
		if a.Key == "href" && a.Namespace == "" {
			return a.Val, true
		}
	}
	return "", false
}

func writeText(b *strings.Builder, n *html.Node) {
	if n.Type == html.TextNode {
		b.WriteString(n.Data)
	}
	if n.Type != html.ElementNode || referenceHidden[n.Data] {
		return
	}
	if referenceBlocks[n.Data] {
		b.WriteByte(' ')
		defer b.WriteByte(' ')
	}
	for child := range n.ChildNodes() {
		writeText(b, child)
	}
}

// anchorsOfTree lists the a elements that a browser without scripting builds.
func anchorsOfTree(page []byte) (anchors []anchor, err error) {
	root, err := html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(false))
	if err != nil {
		return nil, err
	}
	for n := range root.Descendants() {
		if href, ok := hrefOf(n.Attr); ok && n.Data == "a" {
			var text strings.Builder
			writeText(&text, n)
			anchors = append(anchors, anchor{href, collapsed(text.String())})
		}
	}
	return anchors, nil
}

// anchorsOfTokens takes the text from each <a href> to the next <a> or </a>.
func anchorsOfTokens(page []byte) (anchors []anchor, _ error) {
	z := html.NewTokenizer(bytes.NewReader(page))
	var text strings.Builder
	href, open, hidden := "", false, false
	for {
		kind := z.Next()
		tok := z.Token()
		isTag := kind == html.StartTagToken || kind == html.SelfClosingTagToken || kind == html.EndTagToken
		if open && (kind == html.ErrorToken || isTag && tok.Data == "a") {
			anchors, open = append(anchors, anchor{href, collapsed(text.String())}), false
		}
		switch {
		case kind == html.ErrorToken && errors.Is(z.Err(), io.EOF):
			return anchors, nil
		case kind == html.ErrorToken:
			return nil, z.Err()
		case kind == html.TextToken && open && !hidden:
			text.WriteString(tok.Data)
		case !isTag:
		case tok.Data == "a":
			href, open = hrefOf(tok.Attr)
			text.Reset()
		case tok.Data == "noscript":
			z.NextIsNotRawText()
		case referenceBlocks[tok.Data]:
			text.WriteByte(' ')
		}
		hidden = isTag && kind != html.EndTagToken && referenceHidden[tok.Data]
	}
}

// TestCorpusAgreement compares, page by page, the pairs of href and text that
// the anchors job counts: those with some text. With -v it lists what differs.
func TestCorpusAgreement(t *testing.T) {
	for name, reference := range map[string]func([]byte) ([]anchor, error){"tree": anchorsOfTree, "tokens": anchorsOfTokens} {
		t.Run(name, func(t *testing.T) {
			var d charset.Decoder
			var e Extractor
			var ours, theirs, onlyOurs, onlyTheirs int
			for _, p := range htmltest.Corpus(t) {
				page, _ := d.ToUTF8(p.Body, p.ContentType, "", true)
				want, err := reference(page)
				if err != nil {
					t.Fatalf("%s: %v", p.URL, err)
				}
				excess := map[anchor]int{}
				for _, a := range want {
					if a.text != "" {
						excess[a]--
						theirs++
					}
				}
				_, links := e.Anchors(page)
				for _, l := range links {
					if len(l.Text) > 0 {
						excess[anchor{string(l.Href), string(l.Text)}]++
						ours++
					}
				}
				for a, n := range excess {
					if n != 0 {
						t.Logf("%s %+d %.70q %.70q", p.URL, n, a.href, a.text)
						onlyOurs, onlyTheirs = onlyOurs+max(n, 0), onlyTheirs+max(-n, 0)
					}
				}
			}
			agreed := float64(ours-onlyOurs) / float64(max(ours, theirs))
			t.Logf("ours %d, theirs %d, only ours %d, only theirs %d: %.3f%%", ours, theirs, onlyOurs, onlyTheirs, 100*agreed)
			if !(agreed >= 0.995) {
				t.Error("fewer than 99.5% agree")
			}
		})
	}
}

// Layout aside, Text must hold what the tree holds, in the same order.
func TestCorpusText(t *testing.T) {
	squeeze := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' || r == 0x7F || unicode.IsSpace(r) }), "")
	}
	var d charset.Decoder
	var e Extractor
	pages, same := htmltest.Corpus(t), 0
	for _, p := range pages {
		page, _ := d.ToUTF8(p.Body, p.ContentType, "", true)
		checkAny(t, &e, page)
		root, err := html.ParseWithOptions(bytes.NewReader(page), html.ParseOptionEnableScripting(false))
		if err != nil {
			t.Fatalf("%s: %v", p.URL, err)
		}
		var b strings.Builder
		for n := range root.ChildNodes() {
			writeText(&b, n)
		}
		got, want := squeeze(string(e.Text(page))), squeeze(b.String())
		if got == want {
			same++
			continue
		}
		i := 0
		for i < min(len(got), len(want)) && got[i] == want[i] {
			i++
		}
		t.Logf("%s: %d bytes with %.60q, want %d with %.60q", p.URL, len(got), got[i:], len(want), want[i:])
	}
	if t.Logf("%d of %d pages agree", same, len(pages)); same*100 < len(pages)*99 {
		t.Error("fewer than 99% agree")
	}
}
