package maintext

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/extract"
	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// declared is what a page says of itself.
type declared struct {
	statements [statementCount][]byte
	genres     genre
}

// The indexes of statements.
const (
	title = iota
	socialTitle
	description
	socialDescription
	articleBody
	statementCount
)

// Of a statement, only so many bytes are compared with blocks.
const maxStatement = 300

// A genre is a set of kinds of page.
type genre uint8

const (
	anArticle genre = 1 << iota
	aDiscussion
	aProduct
	aListing
	// Some software calls any page an article in Open Graph.
	perhapsAnArticle
)

// schemaGenres has types of schema.org.
var schemaGenres = map[string]genre{
	"Article": anArticle, "NewsArticle": anArticle, "BlogPosting": anArticle, "ReportageNewsArticle": anArticle,
	"TechArticle": anArticle, "ScholarlyArticle": anArticle, "Recipe": anArticle,
	"DiscussionForumPosting": aDiscussion, "QAPage": aDiscussion, "SocialMediaPosting": aDiscussion,
	"Product": aProduct, "ProductGroup": aProduct, "CollectionPage": aListing, "ItemList": aListing,
}

// forumWords are found in the address of a discussion, or in the name of its software.
var forumWords = []string{"forum", "/thread", "viewtopic", "showthread", "/questions/", "/discussion", "/comments/", "vbulletin", "discourse", "discuz", "phpbb", "mybb"}

func (d *declared) emptied() (empty declared) {
	for i, text := range d.statements {
		empty.statements[i] = text[:0]
	}
	return empty
}

// state keeps the first statement of each kind.
func (d *declared) state(kind int, text []byte) {
	if len(d.statements[kind]) == 0 {
		d.statements[kind] = extract.CollapseSpace(d.statements[kind], text[:min(len(text), maxStatement)])
	}
}

func (p *parser) readTitle() {
	p.decoded = p.scan.AppendText(p.decoded[:0])
	p.state(title, p.decoded)
}

var metaAttrs = h.NewNames("name", "property", "content")

func (p *parser) readMeta() {
	attrs := p.scan.Pick(metaAttrs)
	name := attrs.Value(1)
	if name == nil {
		name = attrs.Value(0)
	}
	content := func() []byte {
		p.decoded = attrs.Value(2).Append(p.decoded[:0])
		return p.decoded
	}
	switch {
	case h.EqualFold(name, "description"):
		p.state(description, content())
	case string(name) == "og:description", string(name) == "twitter:description":
		p.state(socialDescription, content())
	case string(name) == "og:title", string(name) == "twitter:title":
		p.state(socialTitle, content())
	case string(name) == "article:published_time":
		p.genres |= anArticle
	case string(name) == "og:type" && bytes.Contains(content(), []byte("product")):
		p.genres |= aProduct
	case string(name) == "og:type" && string(content()) == "article":
		p.genres |= perhapsAnArticle
	case string(name) == "og:url", string(name) == "generator":
		lower := bytes.ToLower(content())
		for _, word := range forumWords {
			if bytes.Contains(lower, []byte(word)) {
				p.genres |= aDiscussion
			}
		}
	}
}

// readRoot reads <html> or <body>.
func (p *parser) readRoot() {
	itemType := p.scan.Attr("itemtype")
	p.genres |= schemaGenres[string(itemType[bytes.LastIndexByte(itemType, '/')+1:])]
}

type scriptKind uint8

const (
	otherScript scriptKind = iota
	linkedData
	inlineTeX
	displayTeX
)

var scriptAttrs = h.NewNames("type", "src")

func (p *parser) startScript() {
	attrs := p.scan.Pick(scriptAttrs)
	switch kind := attrs.Value(0); {
	case hasPrefixFold(kind, "application/ld"):
		p.script = linkedData
	case hasPrefixFold(kind, "math/tex") && bytes.Contains(kind, []byte("display")):
		p.script = displayTeX
	case hasPrefixFold(kind, "math/tex"):
		p.script = inlineTeX
	default:
		p.script = otherScript
	}
	if p.isMarkingUp && !p.typesetsTeX && attrs.Found != 0 {
		lower := bytes.ToLower(p.scan.Markup())
		p.typesetsTeX = bytes.Contains(lower, []byte("mathjax")) || bytes.Contains(lower, []byte("katex"))
	}
}

func (p *parser) readScript() {
	switch {
	case p.scan.Mode() != h.ScriptData:
	case p.script == linkedData:
		p.readLinkedData(p.scan.Text())
	case p.script != otherScript:
		p.readTeXScript(p.script == displayTeX)
	}
}

// readLinkedData looks for two keys, which is much cheaper than to parse the JSON.
func (d *declared) readLinkedData(json []byte) {
	for rest := stringAfter(json, `"@type"`); rest != nil; rest = stringAfter(rest, `"@type"`) {
		name, _, _ := bytes.Cut(rest, []byte(`"`))
		d.genres |= schemaGenres[string(name)]
	}
	if rest := stringAfter(json, `"articleBody"`); rest != nil {
		d.state(articleBody, appendUnquoted(nil, string(rest[:min(len(rest), 2*maxStatement)])))
	}
}

// stringAfter returns what follows the first quote after a key, or nil.
func stringAfter(json []byte, key string) []byte {
	_, rest, _ := bytes.Cut(json, []byte(key))
	_, rest, _ = bytes.Cut(rest, []byte(`"`))
	return rest
}

// appendUnquoted reads up to the closing quote. An escape that it cannot read is a space.
func appendUnquoted(dst []byte, quoted string) []byte {
	for len(quoted) > 0 && quoted[0] != '"' {
		if quoted[0] != '\\' {
			dst, quoted = append(dst, quoted[0]), quoted[1:]
			continue
		}
		r, _, rest, err := strconv.UnquoteChar(quoted, '"')
		if err != nil {
			r, rest = ' ', quoted[min(2, len(quoted)):]
		}
		dst, quoted = utf8.AppendRune(dst, r), rest
	}
	return dst
}

func (d *declared) declaresItself() bool { return d.genres != 0 || len(d.statements[socialTitle]) > 0 }

// hasOneSubject is false for a page that says what it is, and is no article or discussion.
func (d *declared) hasOneSubject() bool {
	return d.genres&(anArticle|aDiscussion) != 0 || !d.declaresItself()
}
