package maintext

import (
	"bytes"
	"hash/maphash"
	"strings"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// A hint is something that an element's name or attributes say of its content.
type hint uint8

const (
	// For these, an element counts for more the more of the page it holds.
	inMain hint = iota
	inArticle
	inContent
	inPost
	inProse
	inProduct
	inForum
	// For these it counts for less: "has-sidebar" on a wrapper marks no sidebar.
	inNav
	inFooter
	inAside
	inHeader
	inForm
	inHidden
	inNoscript
	inFigure
	inTable
	inList
	inQuote
	inMenu
	inBottom
	inTop
	inSide
	inRelated
	inComments
	inReviews
	inSocial
	inPromo
	inSignup
	inPopup
	inConsent
	inByline
	inAuthor
	inContents
	inControl
	inFilter
	inCard
	inSlider
	inCaption
	inQuestions
	inLead
	inPrice
	inLegal
	hintCount

	// unseen marks text that is only for screen readers, or is an icon's name.
	unseen = hintCount
)

type hintSet uint64

func (s hintSet) has(x hint) bool { return s>>x&1 != 0 }

// hintDefinitions gives each hint's name, the elements that carry it, and the words
// of class, id, role and itemprop that do. Two words in a row match when joined.
var hintDefinitions = [...]struct{ name, tags, words string }{
	inMain:      {"main", "main", "main maincontent"},
	inArticle:   {"article", "article", ""},
	inContent:   {"content", "", "content contents body text"},
	inPost:      {"post", "", "post article entry story blog hentry single news"},
	inProse:     {"prose", "", "articlebody articlecontent articletext entrycontent postcontent postbody posttext storybody blogcontent prose richtext rte wysiwyg markdown texteditor parseroutput documentation docs"},
	inProduct:   {"product", "", "product products description desc details detail specs spec specification specifications features overview"},
	inForum:     {"forum", "", "message thread topic answer forum discussion postbit"},
	inNav:       {"nav", "nav", "navigation menubar"},
	inFooter:    {"footer", "footer", "contentinfo"},
	inAside:     {"aside", "aside", "complementary"},
	inHeader:    {"header", "header", "masthead"},
	inForm:      {"form", "form fieldset label", "form"},
	inHidden:    {"hidden", "", "hidden hide invisible dnone"},
	inNoscript:  {"noscript", "noscript", ""},
	inFigure:    {"figure", "figure video audio", "image img photo gallery video player media"},
	inTable:     {"table", "table", "table"},
	inList:      {"list", "ul ol dl", ""},
	inQuote:     {"quote", "blockquote", "quote"},
	inMenu:      {"menu", "menu", "nav navbar navi menu menuitem submenu megamenu dropdown breadcrumb breadcrumbs crumbs pagination pager subnav topnav sidenav skip"},
	inBottom:    {"bottom", "", "footer foot colophon prefooter"},
	inTop:       {"top", "", "header topbar toolbar announcement"},
	inSide:      {"side", "", "sidebar aside rail sidebox widgetarea"},
	inRelated:   {"related", "", "related recommended recommendations recommendation similar popular trending recent latest upsell upsells crosssell suggested suggestions more next prev previous recirc also recently"},
	inComments:  {"comments", "", "comment comments commentlist respond reply replies"},
	inReviews:   {"reviews", "", "review reviews rating ratings testimonial testimonials stars"},
	inSocial:    {"social", "", "share sharing social follow like likes reactions vote votes feedback"},
	inPromo:     {"promo", "", "ad ads advert advertisement advertising sponsor sponsored promo promotion cta banner"},
	inSignup:    {"signup", "", "newsletter subscribe subscription signup login signin register optin account contact paywall"},
	inPopup:     {"popup", "dialog", "modal popup dialog alertdialog overlay drawer offcanvas tooltip popover lightbox flyout toast alert notice notification"},
	inConsent:   {"consent", "", "cookie cookies consent gdpr"},
	inByline:    {"byline", "time", "meta metadata byline date time timestamp published tags category categories stats"},
	inAuthor:    {"author", "address", "author authors bio profile user username avatar signature about"},
	inContents:  {"toc", "", "toc ofcontents ofcontent"},
	inControl:   {"control", "button", "button btn buttons actions action controls tools toggle tablist"},
	inFilter:    {"filter", "search", "filter filters facet facets sort search cart minicart basket wishlist shipping"},
	inCard:      {"card", "", "card cards teaser tile excerpt thumbnail thumb listing results loop"},
	inSlider:    {"slider", "", "carousel slider slide slides slideshow"},
	inCaption:   {"caption", "figcaption", "caption credit credits"},
	inQuestions: {"questions", "details", "faq faqs accordion question tabpanel"},
	inLead:      {"lead", "", "hero intro lead summary subtitle standfirst dek abstract headline"},
	inPrice:     {"price", "", "price prices pricing"},
	inLegal:     {"legal", "small", "copyright legal privacy disclaimer disclosure terms footnote footnotes references"},
	unseen:      {"", "", "sronly visuallyhidden screenreader materialicons materialsymbols"},
}

// A vocabulary finds the hints of elements.
type vocabulary struct {
	tags  [256]hintSet
	words map[string]hintSet
}

func newVocabulary() *vocabulary {
	v := &vocabulary{words: map[string]hintSet{}}
	for x, def := range hintDefinitions {
		for tag := range strings.FieldsSeq(def.tags) {
			v.tags[h.Lookup([]byte(tag))] |= 1 << x
		}
		for word := range strings.FieldsSeq(def.words) {
			v.words[word] |= 1 << x
		}
	}
	return v
}

// hintsOf reads the names in an attribute.
func (p *parser) hintsOf(value []byte) hintSet {
	if len(value) == 0 {
		return 0
	}
	hints, known := p.values.find(value)
	if !known {
		for name := range bytes.FieldsSeq(value) {
			own, known := p.names.find(name)
			if !known && isAboutContent(name) {
				*own = p.words.hintsOfName(name)
			}
			*hints |= *own
		}
	}
	return *hints
}

// isAboutContent is false for a name that describes a state, a topic or a
// style, such as "no-sidebar", "tag-cookies" or "md:hidden".
func isAboutContent(name []byte) bool {
	first, _, compound := bytes.Cut(name, []byte("-"))
	switch string(first) {
	case "has", "no", "with", "without", "tag", "category", "overflow", "text", "bg", "border":
		if compound && string(name) != "text-editor" {
			return false
		}
	}
	return bytes.IndexByte(name, ':') < 0 && bytes.IndexByte(name, '[') < 0
}

// hintsOfName splits a name at anything but a letter, and where camelCase does.
func (v *vocabulary) hintsOfName(name []byte) (hints hintSet) {
	var buffer [64]byte
	letters, previous, start := buffer[:0], 0, 0
	endWord := func() {
		if start < len(letters) {
			hints |= v.words[string(letters[start:])]
			if previous < start {
				hints |= v.words[string(letters[previous:])]
			}
			previous, start = start, len(letters)
		}
	}
	for i, c := range name[:min(len(name), len(buffer))] {
		if !isLetter(c) || isUpper(c) && i > 0 && !isUpper(name[i-1]) {
			endWord()
		}
		if isLetter(c) {
			letters = append(letters, c|0x20)
		}
	}
	endWord()
	return hints
}

// seed is random, but hashes are only compared, so no result depends on it.
var seed = maphash.MakeSeed()

// A hintCache remembers texts by their hash, since pages repeat them.
type hintCache [2048]struct {
	hash  uint64
	hints hintSet
}

// find returns where the hints of key are. Unless they are known, they are
// empty, and the caller fills them in.
func (c *hintCache) find(key []byte) (hints *hintSet, known bool) {
	hash := maphash.Bytes(seed, key)
	entry := &c[hash%uint64(len(c))]
	known = entry.hash == hash
	if !known {
		entry.hash, entry.hints = hash, 0
	}
	return &entry.hints, known
}

func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isSpace(c byte) bool  { return c <= ' ' }

func trimEnd(text []byte, drop func(byte) bool) []byte {
	for len(text) > 0 && drop(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}
