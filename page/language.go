package page

import (
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/langcode"
)

// Languages returns the page's languages as ISO 639-3 codes such as "eng", the
// main one first. They are those that the crawler detected, if it noted any, or
// else the one that the page declares in its HTML or, failing that, those in its
// Content-Language header. The text itself is never examined.
//
// In WARC and WAT files the crawler's label follows the page in a record of its
// own, which is read only if [ReaderOptions.Need] includes [Language].
func (p *Page) Languages() ([]string, error) {
	if err := p.check(Language); err != nil {
		return nil, err
	}
	if p.HasLanguageLabel() || p.kind == WET || p.kind == Row {
		return slices.Clone(p.label), nil
	}
	tag, err := p.declaredLanguage()
	if err != nil {
		return nil, err
	}
	if code := languageCode(tag); code != "" {
		return []string{code}, nil
	}
	var codes []string
	for tag := range strings.SplitSeq(p.Header().Get("Content-Language"), ",") {
		if code := languageCode(tag); code != "" && len(codes) < 3 && !slices.Contains(codes, code) {
			codes = append(codes, code)
		}
	}
	return codes, nil
}

// HasLanguageLabel reports whether [Page.Languages] gives the crawler's label or a row's
// column, and not what the page declares.
func (p *Page) HasLanguageLabel() bool { return len(p.label) > 0 && !p.hidesLabel }

func (p *Page) declaredLanguage() (string, error) {
	if p.kind == WAT {
		return p.reader.doc.Language(), nil
	}
	html, err := p.lendHTML()
	return string(p.reader.extractor.get().Language(html)), err
}

// languageCode returns the code of the one language that a tag names, or "".
func languageCode(tag string) string {
	code := langcode.Of(tag)
	if code == "mul" || code == "zxx" || code == "mis" {
		return ""
	}
	return code
}
