package jsonld

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

var repairs = []struct{ name, in, want string }{
	{"semicolon", `{"a": 1};`, `{"a":1}`},
	{"raw newline", "{\"a\": \"x\ny\"}", `{"a":"x\u000ay"}`},
	{"CDATA", `<![CDATA[{"a": [1]}]]>`, `{"a":[1]}`},
	{"CDATA in line comments", "//<![CDATA[\n{\"a\": 1}\n//]]>", `{"a":1}`},
	{"CDATA in block comments", `/*<![CDATA[*/ {"a": 1} /*]]>*/`, `{"a":1}`},
	{"HTML comment", `<!-- {"a": 1} -->`, `{"a":1}`},
	{"comments", "{\"a\": \"http://x.test\" // why\n, /* b */ \"b\": 2}", `{"a":"http://x.test","b":2}`},
	{"spare commas", `{"a": [1,,2,],}`, `{"a":[1,2]}`},
	{"missing comma", "{\"a\": \"x\"\n\"b\": [1 2]}", `{"a":"x","b":[1,2]}`},
	{"inner quotes", `{"a": "the "Old" Mill"}`, `{"a":"the \"Old\" Mill"}`},
	{"bad escapes", `{"a": "it\'s C:\mill \u12"}`, `{"a":"it's C:\\mill \\u12"}`},
	{"half a pair", `{"a": "\ud83d \ud83d\ude00"}`, `{"a":"\ufffd \ud83d\ude00"}`},
	{"two values", `{"a": 1}, {"b": 2} {"c": 3}`, `[{"a":1},{"b":2},{"c":3}]`},
	{"escaped as HTML", `{&quot;a&quot;: &quot;b &amp; c&quot;}`, `{"a":"b & c"}`},
	{"odd spaces", "\ufeff{\u00a0\"a\": 1}", `{"a":1}`},
	{"cut short", `{"a": {"b": 1}`, ""},
	{"cut in a string", `{"a": "b`, ""},
	{"no value", `{"a": }`, ""},
	{"script", `var a = {"a": 1}`, ""},
	{"too deep", strings.Repeat("[", maxDepth+1) + strings.Repeat("]", maxDepth+1), ""},
}

func TestRepairs(t *testing.T) {
	var f Finder
	for _, c := range repairs {
		if b := f.Parse([]byte(c.in)); string(b.Value) != c.want || b.Repaired != (c.want != "") {
			t.Errorf("%s: got %s, repaired %v; want %s", c.name, b.Value, b.Repaired, c.want)
		}
	}
}

func TestBlocks(t *testing.T) {
	html := `<script>{"no": 1}</script><!-- <script type="application/ld+json">{"no": 2}</script> -->
<SCRIPT TYPE=' Application/LD&#43;JSON; charset=utf-8'>{"a": "<b>"}</SCRIPT><script type="application/ld+json"> </script>
<script type="application/ld+json">{</script><script type=application/ld+json>[2]`
	var got []string
	new(Finder).WalkBlocks([]byte(html), func(b Block) { got = append(got, string(b.Value)) })
	if want := []string{`{"a":"<b>"}`, "", "[2]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWalks(t *testing.T) {
	v := Value(`[{"@context":{"x":{"@type":"@id"}},"@graph":[{"@type":["schema:A","http://schema.org/B"],"k":[{"@type":"C\u0021","s":"},\"["}]},{}]},{"@type":"D","@graph":{"@type":"E"}},7]`)
	types := func(walk func(func(Value))) (names []string) {
		walk(func(item Value) { names = append(names, strings.Join(item.Types(), "+")) })
		return names
	}
	if got, want := types(v.WalkItems), []string{"A+B", "D", "E"}; !slices.Equal(got, want) {
		t.Errorf("items: got %q, want %q", got, want)
	}
	if got, want := types(v.WalkObjects), []string{"", "A+B", "C!", "", "D", "E"}; !slices.Equal(got, want) {
		t.Errorf("objects: got %q, want %q", got, want)
	}
}

// FuzzParse checks that valid JSON is only compacted, and that all else that is
// accepted has become valid and can be walked.
func FuzzParse(f *testing.F) {
	for _, c := range repairs {
		f.Add([]byte(c.in))
		f.Add([]byte(c.want))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if !utf8.Valid(text) {
			return
		}
		b := new(Finder).Parse(text)
		if b.Value != nil && !json.Valid(b.Value) {
			t.Fatalf("invalid result %s", b.Value)
		}
		b.Value.WalkObjects(func(object Value) {
			if !json.Valid(object) {
				t.Fatalf("invalid object %s", object)
			}
		})
		var compact bytes.Buffer
		if json.Compact(&compact, text) != nil {
			if b.Value != nil && !b.Repaired {
				t.Fatal("the repair is not flagged")
			}
			return
		}
		want := Value(compact.Bytes())
		mayDiffer := bytes.Contains(bytes.ToLower(text), []byte(`\ud`)) || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxDepth
		if (want.IsList() || want.IsObject()) && !mayDiffer && (b.Repaired || !bytes.Equal(b.Value, want)) {
			t.Fatalf("got %s, repaired %v; want %s", b.Value, b.Repaired, want)
		}
	})
}
