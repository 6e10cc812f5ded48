package pagemeta

import (
	"strings"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
)

// hints are what the names and attributes of an element say of its content.
type hints uint32

const (
	// These hold for everything inside the element.
	inComment hints = 1 << iota
	inTeaser
	inSidebar
	inNavigation
	inFooter
	inCaption
	inHeading
	inH1
	inLink // to another page
	inArticle
	inControl // not text at all
	inQuote

	// These describe the element itself.
	isDate
	isPublished
	isModified
	isOtherDate
	isAuthor
	isName
	isByline
	isBiography
	isMeta
	isDeclared // by microdata, RDFa or rel, and not merely by a class
	isLicense
	// isState marks a class such as "has-sidebar", which says nothing of the content.
	isState

	zones = isDate - 1
)

var tagHints = [256]hints{
	h.Aside: inSidebar, h.Nav: inNavigation, h.Footer: inFooter, h.Figcaption: inCaption, h.Article: inArticle,
	h.H1: inHeading | inH1, h.H2: inHeading, h.H3: inHeading, h.H4: inHeading, h.Blockquote: inQuote, h.Time: isDate,
	h.Select: inControl, h.Textarea: inControl, h.SVG: inControl, h.Title: inControl, h.Pre: inControl,
}

//nolint:misspell // These are other languages.
var wordHints = func() map[string]hints {
	table := map[string]hints{}
	for hint, words := range map[hints]string{
		inComment: "comment comments commentlist kommentar kommentare disqus respond reviews testimonial testimonials",
		inTeaser: `related relatedposts teaser teasers recommended recommend recommendations popular trending recent latest similar
			upnext prev previous next ticker carousel promo`,
		inSidebar:            "sidebar aside",
		inNavigation:         "nav navbar navigation menu topbar dropdown modal cookie",
		inFooter:             "footer colophon",
		inCaption:            "caption credit credits photographer",
		isDate:               "date time datetime timestamp datum fecha dateline postdate entrydate articledate newsdate posttime",
		isDate | isPublished: "published publish pubdate pubtime publishdate datepublished posted created datecreated publication issued postedon",
		isModified:           "updated update modified datemodified lastmod edited lastedit",
		isOtherDate:          "today current clock event startdate enddate joined registered calendar birth expires",
		isAuthor:             "author authors autor autoren auteur autore writer creator reporter username poster contributor",
		isAuthor | isName:    "authorname",
		isName:               "name fn nickname",
		isAuthor | isByline:  "byline bylines byl",
		isBiography:          "bio description desc role job position title avatar image img photo social label",
		isMeta:               "meta metadata postmeta info postinfo submitted",
		isState:              "has with no without tag category is",
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] = hint
		}
	}
	return table
}()

const maxClasses = 300 // bytes

// hintsOf reads a list of classes or properties.
func hintsOf(list []byte) (all hints) {
	list = list[:min(len(list), maxClasses)]
	var class hints
	for i := 0; i < len(list); {
		if !isLetter(list[i]) {
			if list[i] <= ' ' {
				all, class = all|unlessState(class), 0
			}
			i++
			continue
		}
		var word [16]byte
		n := 0
		// A capital after a small letter starts a word.
		for ; i < len(list) && isLetter(list[i]) && (n == 0 || list[i] >= 'a' || list[i-1] < 'a'); i++ {
			word[n%len(word)] = list[i] | 0x20
			n++
		}
		if n <= len(word) {
			class |= wordHints[string(word[:n])]
		}
	}
	return all | unlessState(class)
}

func unlessState(class hints) hints {
	if class&isState != 0 {
		return 0
	}
	return class
}

// blocks end a line. A cell does not, so that a label stays beside its value.
var blocks = h.NewSet(h.Address, h.Article, h.Aside, h.Blockquote, h.Br, h.Center, h.Div, h.Dl, h.Dt, h.Figcaption, h.Figure,
	h.Footer, h.Form, h.H1, h.H2, h.H3, h.H4, h.H5, h.H6, h.Header, h.Hr, h.Li, h.Main, h.Nav, h.Ol, h.P, h.Section, h.Table, h.Tr, h.Ul)

// endedByTwin are the elements whose end tag may be left out before another of the kind.
var endedByTwin = h.NewSet(h.A, h.Dd, h.Dt, h.Li, h.Option, h.P, h.Td, h.Tr)
