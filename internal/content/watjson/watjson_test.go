package watjson

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const envelope = `{"Envelope":{"WARC-Header-Metadata":{"WARC-Type":"response","WARC-Protocol":["h2","tls/1.3"]},` +
	`"Payload-Metadata":{"HTTP-Response-Metadata":{"Response-Message":{"Status":"200"},"HTML-Metadata":%s}}}}`

func withHTML(html string) []byte { return []byte(strings.Replace(envelope, "%s", html, 1)) }

var seeds = [][]byte{
	withHTML(`{"Head":{"Title":"T\u00e9\ud83d\ude00\ud83d"},"Links":[{},{"path":"A@/href","url":"\/a","text":"x\n"}]}`),
	withHTML(`{"Links":[ {"url" : "b", "te\u0078t":["one","two"], "rel":7} , null, {"path":"STYLE/#text","href":"c"}]}`),
	withHTML("{\"Links\":[{\"url\":\"\xff\",\"text\":null}],\"x\":[-0.5e+3,true,false,{}]}"),
	withHTML(`null`),
	[]byte(` {"Envelope":{"ARC-Header-Metadata":{"Date":"20080430204825"}}} `),
	[]byte(`{"Envelope":{"Payload-Metadata":{"HTTP-Request-Metadata":{}},"WARC-Header-Metadata":{}}}`),
}

// realBlocks returns the JSON of each record of a Common Crawl WAT file.
func realBlocks(t testing.TB) (blocks [][]byte) {
	f, err := os.Open(testenv.Shared(t, "samples/commoncrawl/pair-2026-12/sample.wat.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(z)
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		if line[0] == '{' {
			blocks = append(blocks, line)
		}
	}
	return blocks
}

// sameTokens walks v beside encoding/json's tokens, and reports whether any
// object in it repeats a name.
func sameTokens(t *testing.T, v Value, dec *json.Decoder) (repeats bool) {
	token, err := dec.Token()
	if err != nil {
		t.Fatalf("%s: %v", v, err)
	}
	switch token := token.(type) {
	case json.Delim:
		if !v.startsWith(byte(token)) {
			t.Fatalf("%s should start with %v", v, token)
		}
		seen := map[string]bool{}
		for name, member := range v.Members() {
			sameTokens(t, name, dec)
			repeats = sameTokens(t, member, dec) || repeats || seen[name.String()]
			seen[name.String()] = true
		}
		if token == '[' {
			for element := range v.Elements() {
				repeats = sameTokens(t, element, dec) || repeats
			}
		}
		if end, err := dec.Token(); err != nil || end != token+2 {
			t.Fatalf("%s: members were missed before %v", v, end)
		}
	case string:
		if v.String() != token || !v.Is(token) {
			t.Fatalf("%s decodes to %q, want %q", v, v.String(), token)
		}
	case json.Number:
		if v.String() != string(token) {
			t.Fatalf("%s is the number %s", v, token)
		}
	}
	return repeats
}

// member follows a path of exact names with encoding/json.
func member(text json.RawMessage, path ...string) json.RawMessage {
	for _, name := range path {
		var object map[string]json.RawMessage
		_ = json.Unmarshal(text, &object) // anything but an object has no members
		text = object[name]
	}
	return text
}

// agree holds the scanner and Parse against encoding/json.
func agree(t *testing.T, block []byte) {
	s := scanner{b: block}
	whole := s.value()
	s.peek()
	valid := s.err == nil && s.i == len(block)
	if errors.Is(s.err, errTooDeep) {
		return
	}
	var doc, early Doc
	err, earlyErr := doc.parse(block, false), early.parse(block, true)
	if valid != json.Valid(block) || !valid && err == nil {
		t.Fatalf("scanner: %v; Parse: %v; json.Valid: %v", s.err, err, json.Valid(block))
	}
	if !errors.Is(earlyErr, ErrNoCapture) && (err == nil) != (earlyErr == nil) {
		t.Fatalf("Parse: %v; for captures only: %v", err, earlyErr)
	}
	if !valid {
		return
	}
	dec := json.NewDecoder(bytes.NewReader(block))
	dec.UseNumber()
	if sameTokens(t, whole, dec) || err != nil {
		return
	}
	if want := member(block, "Envelope", "WARC-Header-Metadata"); !bytes.Equal(doc.WARCHeader, want) {
		t.Fatalf("WARC header %s, want %s", doc.WARCHeader, want)
	}
	payload := member(block, "Envelope", "Payload-Metadata")
	if member(payload, "HTML-Metadata") == nil && member(payload, "HTTP-Request-Metadata") == nil {
		sameLinks(t, &doc, member(payload, "HTTP-Response-Metadata", "HTML-Metadata", "Links"))
	}
}

func sameLinks(t *testing.T, doc *Doc, list json.RawMessage) {
	got := doc.Links
	var want []map[string]json.RawMessage
	_ = json.Unmarshal(list, &want) // an absent list is empty
	want = slices.DeleteFunc(want, func(l map[string]json.RawMessage) bool { return l["url"] == nil && l["href"] == nil })
	if len(got) != len(want) {
		t.Fatalf("%d links, want %d", len(got), len(want))
	}
	for i, l := range got {
		w := want[i]
		if !bytes.Equal(doc.At(l.Path), w["path"]) || !bytes.Equal(doc.At(l.Text), w["text"]) || !bytes.Equal(doc.At(l.Rel), w["rel"]) ||
			!bytes.Equal(doc.At(l.URL), w["url"]) && !bytes.Equal(doc.At(l.URL), w["href"]) {
			t.Fatalf("link %d is %s, want %s", i, doc.At(l.Object), w)
		}
		if l.Anchor != (Value(w["path"]).String() == "A@/href") {
			t.Fatalf("%s: Anchor is %v", w, l.Anchor)
		}
		for _, s := range []Span{l.URL, l.Text, l.Rel} {
			if l.Literal && string([]rune(string(doc.Inside(s)))) != doc.At(s).String() {
				t.Fatalf("%s is not literal", doc.At(s))
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(agree)
}

func TestRealRecordsAgree(t *testing.T) {
	blocks := realBlocks(t)
	if len(blocks) != 399 {
		t.Fatalf("%d records", len(blocks))
	}
	for _, block := range blocks {
		if err := new(Doc).parse(block, false); err != nil {
			t.Fatal(err)
		}
		agree(t, block)
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	for _, seed := range seeds {
		seed = bytes.TrimSpace(seed)
		if err := new(Doc).parse(seed, false); err != nil {
			t.Errorf("%s: %v", seed, err)
		}
		for n := range len(seed) {
			if new(Doc).parse(seed[:n], false) == nil {
				t.Errorf("accepted %s", seed[:n])
			}
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for block, want := range map[string]string{
		`{"a":1}`:                            "no WAT envelope",
		`{"Envelope":"x"}`:                   "not laid out as WAT",
		`{"a":01}`:                           `unexpected "1" at byte 6`,
		`{"a":"b`:                            "cut short",
		`{"a":` + strings.Repeat("[", 1<<20): "nested more than 200",
	} {
		if err := new(Doc).parse([]byte(block), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", block, err, want)
		}
	}
}

func TestScalarsOfAnyType(t *testing.T) {
	for text, want := range map[string]int64{`"12"`: 12, `12`: 12, `["4","-7"]`: -7, `null`: -1, `"x"`: -1, ``: -1} {
		if got := Value(text).Int(-1); got != want {
			t.Errorf("%s gives %d, want %d", text, got, want)
		}
	}
}

func BenchmarkCapturesOnly(b *testing.B) {
	blocks := realBlocks(b)
	b.SetBytes(int64(len(bytes.Join(blocks, nil))))
	b.ReportAllocs()
	var doc Doc
	for b.Loop() {
		for _, block := range blocks {
			if err := doc.parse(block, true); err != nil && !errors.Is(err, ErrNoCapture) {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkStandardValid is the least that package json would cost: it decodes nothing.
func BenchmarkStandardValid(b *testing.B) {
	blocks := realBlocks(b)
	b.SetBytes(int64(len(bytes.Join(blocks, nil))))
	for b.Loop() {
		for _, block := range blocks {
			json.Valid(block)
		}
	}
}
