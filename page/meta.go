package page

import (
	"bytes"
	"strings"

	"github.com/warcmill/warcmill/internal/content/extract"
	"github.com/warcmill/warcmill/internal/content/watjson"
)

// Meta returns the content of the first <meta> that has any and whose name, property
// or http-equiv is name, in any letter case, or else "". Whitespace is collapsed.
func (p *Page) Meta(name string) (string, error) {
	if err := p.check(Meta); err != nil {
		return "", err
	}
	if p.kind == WAT {
		return p.watMeta(name), nil
	}
	html, _, err := p.html()
	for _, m := range p.reader.extractor.get().Head(html).Metas {
		if content := contentIfNamed(m, name); content != "" {
			return content, err
		}
	}
	return "", err
}

func (p *Page) watMeta(name string) string {
	if strings.EqualFold(name, watjson.MetaLang) || strings.EqualFold(name, watjson.MetaXMLLang) {
		return "" // WAT lists these among the metas, and they are none.
	}
	entities := watjson.EntitiesOf(p.rec)
	for entry := range p.reader.doc.Metas.Elements() {
		attribute := func(key string) []byte { return entities.Attribute(entry.Get(key)) }
		m := extract.Meta{Name: attribute("name"), Property: attribute("property"), HTTPEquiv: attribute("http-equiv"), Content: attribute("content")}
		if content := contentIfNamed(m, name); content != "" {
			return content
		}
	}
	return ""
}

func contentIfNamed(m extract.Meta, name string) string {
	for _, value := range [...][]byte{m.Name, m.Property, m.HTTPEquiv} {
		if len(value) > 0 && bytes.EqualFold(bytes.TrimSpace(value), []byte(name)) {
			return string(extract.CollapseSpace(nil, m.Content))
		}
	}
	return ""
}
