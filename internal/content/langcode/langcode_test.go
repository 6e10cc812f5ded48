package langcode

import (
	"strings"
	"testing"
)

func TestSpellingsShareACode(t *testing.T) {
	for want, tags := range map[string]string{
		"deu": "de|DE|de-AT|de_DE| de |de,en|de;q=0.9|ger|deu",
		"fas": "fa|pes|prs", "pus": "ps|pbu|pbt",
		"zho": "zh|zh-Hant-TW|chi|cmn",
		"heb": "he|iw", "nor": "no|nb|nob", "nno": "nn", "tgl": "tl|fil", "ind": "id|in", "srp": "sr|sh", "ron": "ro|mo|rum",
		"": "|und|jp|german|x-default|{{lang}}|*|12",
	} {
		for tag := range strings.SplitSeq(tags, "|") {
			if got := Of(tag); got != want {
				t.Errorf("Of(%q) = %q, want %q", tag, got, want)
			}
		}
	}
}

func TestUnknownLabelIsKept(t *testing.T) {
	for label, want := range map[string]string{"eng": "eng", "ger": "deu", "EN": "eng", "zzz": "zzz", "klingon": "klingon", "": ""} {
		if got := OfLabel(label); got != want {
			t.Errorf("OfLabel(%q) = %q, want %q", label, got, want)
		}
	}
}
