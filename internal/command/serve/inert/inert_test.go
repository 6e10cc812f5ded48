package inert

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

var samples = map[string]string{
	`<p class=a onclick=x>1 &lt; 2<script>x</script>`:                       `<p class="a">1 &lt; 2</p>`,
	`<a href="http://a.test/" ping=/p target=_top>go</a>`:                   `<a title="http://a.test/">go</a>`,
	`<img src=/a.png srcset=/b.png alt=A><img src="data:image/svg+xml,x">`:  `<img alt="A"><img>`,
	`<img src="data:image/png;base64,AA==">`:                                `<img src="data:image/png;base64,AA==">`,
	`x<meta http-equiv=refresh content=0><base href=/><link rel=prefetch>`:  `x`,
	`<form action=/><input name=a><button formaction=/>Go</button></form>`:  `<button>Go</button>`,
	`x<svg><a href=/><text>t</text></a></svg><iframe srcdoc=x>t</iframe>`:   `x`,
	`x<style media=print><!-- p > b { color: red } --></style>`:             `x<style media="print"> p > b { color: red } --></style>`,
	`<math><style>&lt;/style>&lt;link rel=preconnect></style></math>`:       `<style>\3c /style>\3c link rel=preconnect></style>`,
	`<xmp><link rel=preconnect></xmp><!-- <link> --><my-card>own</my-card>`: `&lt;link rel=preconnect&gt;own`,
	`<table background=/a.png><tr><td colspan=2 style='a:"b"'>c</table>`:    `<table><tbody><tr><td colspan="2" style="a:&#34;b&#34;">c</td></tr></tbody></table>`,
}

func TestOnlyWhatIsInertIsKept(t *testing.T) {
	for source, want := range samples {
		document, err := html.Parse(strings.NewReader(source))
		if err != nil {
			t.Fatal(err)
		}
		if got := string(Render(document)); got != preamble+"<html><body>"+want+"</body></html>" {
			t.Errorf("%s\n got %s\nwant %s", source, strings.TrimPrefix(got, preamble), want)
		}
	}
}

func FuzzRender(f *testing.F) {
	for source := range samples {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		document, err := html.Parse(strings.NewReader(source))
		if err != nil {
			t.Skip()
		}
		out := bytes.TrimPrefix(Render(document), []byte(preamble))
		tokens := html.NewTokenizer(bytes.NewReader(out))
		tags := 0
		for tokens.Next() != html.ErrorToken {
			token := tokens.Token()
			if token.Type == html.TextToken {
				continue
			}
			tags++
			if !kept[token.Data] && token.Data != "style" {
				t.Fatalf("%v is in %s", token, out)
			}
			for _, a := range token.Attr {
				if !attributes[a.Key] && a.Key != "title" && a.Key != "media" && (a.Key != "src" || !strings.HasPrefix(a.Val, "data:")) {
					t.Fatalf("%v is in %s", token, out)
				}
			}
		}
		if tags != bytes.Count(out, []byte("<")) {
			t.Fatalf("a < starts no tag in %s", out)
		}
	})
}
