package filter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// languageSet holds ISO 639-3 codes. The empty string stands for no language.
type languageSet map[string]bool

func newLanguageSet(values []string) (languageSet, error) {
	set := languageSet{}
	for _, value := range values {
		switch value {
		case noValue:
			set[""] = true
		case anyValue:
		default:
			code, err := parseLanguage(value)
			if err != nil {
				return nil, err
			}
			set[code], set[value] = true, true
		}
	}
	if slices.Contains(values, anyValue) {
		return nil, nil
	}
	return set, nil
}

func (s languageSet) hasOneOf(codes []string) bool {
	if len(codes) == 0 {
		return s[""]
	}
	return slices.ContainsFunc(codes, func(code string) bool { return code != "" && s[languageCode(code)] })
}

// parseLanguage gives the spellings of a language one ISO 639-3 code: de, de-AT,
// ger and deu; iw and he; and nb and no, which crawls do not tell apart.
func parseLanguage(s string) (string, error) {
	code := s
	if end := strings.IndexAny(s, "-_"); end >= 0 {
		code = s[:end]
	}
	tag, err := (language.Deprecated | language.Macro).Parse(code)
	if err != nil || len(code) > 3 || tag.IsRoot() {
		return "", fmt.Errorf("%q is not a language code: use two or three letters, such as de or deu", s)
	}
	base, _, _ := tag.Raw()
	return cmp.Or(languageAliases[base.ISO3()], base.ISO3()), nil
}

// languageAliases leads to the codes in Common Crawl's labels, mostly from the
// bibliographic codes of ISO 639-2.
var languageAliases = map[string]string{
	"nob": "nor", "fil": "tgl",
	"alb": "sqi", "arm": "hye", "baq": "eus", "bur": "mya", "chi": "zho", "cze": "ces", "dut": "nld",
	"fre": "fra", "geo": "kat", "ger": "deu", "gre": "ell", "ice": "isl", "mac": "mkd", "mao": "mri",
	"may": "msa", "per": "fas", "rum": "ron", "slo": "slk", "tib": "bod", "wel": "cym",
}

// languageCode is parseLanguage for crawled labels, and keeps an unknown one.
func languageCode(label string) string {
	if len(label) == 3 && label == strings.ToLower(label) { // nearly all, and parsing is slow
		return cmp.Or(languageAliases[label], label)
	}
	if code, err := parseLanguage(label); err == nil {
		return code
	}
	return label
}
