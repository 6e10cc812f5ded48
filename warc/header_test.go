package warc_test

import (
	"slices"
	"testing"

	"github.com/warcmill/warcmill/warc"
)

func TestHeaderEdits(t *testing.T) {
	h := warc.ParseFields([]byte("a:1\nB : two\r\n\tlines\r\nnot a field\r\n\r\nA: 3\r\nLast: \xff"))
	before := h.Clone()
	h.Add("a", "4")
	if got := h.Values("A"); !slices.Equal(got, []string{"1", "3", "4"}) || h.Get("b") != "two lines" || h.Len() != 5 {
		t.Errorf("values %q, b %q, %d fields", got, h.Get("b"), h.Len())
	}
	h.Set("A", "only")
	h.Del("last")
	h.Set("New", "5")
	if got, want := string(must(h.AppendText(nil))), "A: only\r\nB : two\r\n\tlines\r\nNew: 5\r\n"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
	if before.Get("a") != "1" || before.Get("Last") != "\xff" {
		t.Error("the clone changed")
	}
	var none *warc.Header
	if none.Get("a") != "" || none.Len() != 0 {
		t.Error("a nil header is not empty")
	}
}
