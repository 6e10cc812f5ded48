package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/langcode"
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
	return slices.ContainsFunc(codes, func(code string) bool { return code != "" && s[langcode.OfLabel(code)] })
}

func parseLanguage(s string) (string, error) {
	code := langcode.Of(s)
	if code == "" || strings.ContainsAny(s, ",; ") { // Of would keep only the first of several
		return "", fmt.Errorf("%q is not a language code: use two or three letters, such as de or deu", s)
	}
	return code, nil
}
