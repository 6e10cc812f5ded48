package account

import (
	"strings"
	"testing"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	known := []string{"url", "title", "text", "language", "lang", "output", "Website", strings.Repeat("x", 1<<20)}
	for name, want := range map[string]string{
		"ulr": "url", "URL": "url", "titel": "title", "txt": "text", "lagnuage": "language", "langs": "lang", "outp": "output",
		"outputs-dir": "output", "website": "Website", "": "", "id": "", "body": "", "colour": "", strings.Repeat("x", 1<<20): "",
	} {
		if want != "" {
			want = ` (did you mean "` + want + `"?)`
		}
		if got := DidYouMean(name, known); got != want {
			t.Errorf("%.20q gives %.40q, want %q", name, got, want)
		}
	}
}
