// Package langcode gives the spellings of a language one ISO 639-3 code, the one
// in Common Crawl's labels.
package langcode

import (
	"cmp"
	"strings"

	"golang.org/x/text/language"
)

// Of returns the code of a tag such as de, de-AT, ger or deu, or "" if it names
// no language. iw is he, and nb is no, since crawls do not tell them apart.
func Of(tag string) string {
	tag = strings.TrimSpace(tag)
	if end := strings.IndexAny(tag, "-_,; "); end >= 0 {
		tag = tag[:end]
	}
	if len(tag) != 2 && len(tag) != 3 {
		return ""
	}
	parsed, err := (language.Default | language.Macro).Parse(tag)
	if err != nil || parsed.IsRoot() {
		return ""
	}
	base, _, _ := parsed.Raw()
	return cmp.Or(aliases[base.ISO3()], base.ISO3())
}

// OfLabel is Of for a crawler's label, and keeps an unknown one.
func OfLabel(label string) string {
	if len(label) == 3 && label == strings.ToLower(label) { // nearly all, and parsing is slow
		return cmp.Or(aliases[label], label)
	}
	return cmp.Or(Of(label), label)
}

// aliases are members of macrolanguages, and the bibliographic codes of ISO 639-2.
var aliases = map[string]string{
	"nob": "nor", "fil": "tgl",
	"fuv": "ful", "hnj": "hmn", "mww": "hmn", "pbt": "pus", "prs": "fas", "quy": "que", "zlm": "msa",
	"alb": "sqi", "arm": "hye", "baq": "eus", "bur": "mya", "chi": "zho", "cze": "ces", "dut": "nld",
	"fre": "fra", "geo": "kat", "ger": "deu", "gre": "ell", "ice": "isl", "mac": "mkd", "mao": "mri",
	"may": "msa", "per": "fas", "rum": "ron", "slo": "slk", "tib": "bod", "wel": "cym",
}
