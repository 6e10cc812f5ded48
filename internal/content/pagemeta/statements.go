package pagemeta

import (
	"bytes"
	"cmp"
	"strings"

	h "github.com/warcmill/warcmill/internal/content/htmlscan"
	"github.com/warcmill/warcmill/internal/content/jsonld"
)

// A field is something that markup can state.
type field uint8

const (
	title field = iota
	published
	author
	description
	siteName
	license
	kind
	fields
)

// A rank orders the places where a field is stated. The lowest is trusted most.
type rank uint8

const (
	rankWork     rank = iota // JSON-LD of an article or the like
	rankExact                // a meta element made for the purpose
	rankUsual                // the usual meta element
	rankPage                 // JSON-LD of a web page
	rankLoose                // a meta element that sites fill with other things too
	rankFallback             // used if the text has nothing either
	ranks
)

// statements are the first value of each field at each rank.
type statements struct {
	values   [fields][ranks]string
	language string
	// people are the names of JSON-LD's nodes by @id, and authorIDs the authors that
	// are given by that alone.
	people    map[string]string
	authorIDs [ranks][]string
	// works counts the articles in JSON-LD by headline. Many make the page a list.
	works map[string]bool
	// isArticle and isCatalog say that the page is marked as one, or as a product or a list.
	isArticle, isCatalog bool
}

func (s *statements) set(f field, r rank, value string) {
	if value == "" || s.values[f][r] != "" {
		return
	}
	limit := maxValue
	if f == description {
		limit = maxDescription
	}
	s.values[f][r] = tidy(value, limit)
}

func (s *statements) best(f field) string {
	for _, value := range s.values[f] {
		if value != "" {
			return value
		}
	}
	return ""
}

type slot struct {
	field field
	rank  rank
}

// metaSlots has the names of meta elements, with nothing but their letters.
var metaSlots = func() map[string]slot {
	slots := map[string]slot{}
	for at, names := range map[slot]string{
		{title, rankExact}: "ogtitle twittertitle",
		{published, rankExact}: `articlepublishedtime ogarticlepublishedtime ogpublishedtime citationpublicationdate citationdate
			dcdateissued dctermsissued prismpublicationdate parselypubdate originalpublicationdate firstpublished`,
		{published, rankUsual}: `datepublished pubdate publishdate publisheddate publishedtime publishtime publishedat publicationdate published
			articlepublished articlepublisheddate articlepublishdate articledatepublished ogpubdate ogpublishdate sailthrudate citationonlinedate
			cxenseparsepublishtime cxenseparserecspublishtime bytedancepublishedtime ogreleasedate releasedate postdate displaydate`,
		{published, rankLoose}: `date dcdate dctermsdate dcdatecreated dctermscreated dccreated datecreated created creationdate createdate
			articlecreated articlecreatedat weiboarticlecreateat`,
		{kind, rankExact}:   "ogtype",
		{author, rankExact}: "citationauthor parselyauthor sailthruauthor byl articleauthorname",
		{author, rankUsual}: "author authors",
		{author, rankLoose}: "articleauthor ogarticleauthor ogauthor dccreator dctermscreator byline cxenseparseauthor authorname",

		{description, rankWork}:  "description",
		{description, rankExact}: "ogdescription",
		{description, rankUsual}: "twitterdescription dcdescription dctermsdescription dctermsabstract",
		{siteName, rankWork}:     "ogsitename",
		{siteName, rankLoose}:    "applicationname sitename citationjournaltitle",
		{siteName, rankFallback}: "dcpublisher dctermspublisher applemobilewebapptitle",
		{license, rankUsual}:     "license licence dclicense dctermslicense dcrightslicense dcrightsuri cclicense citationlicense",
		{license, rankFallback}:  "dcrights dctermsrights rights copyright",
	} {
		for name := range strings.FieldsSeq(names) {
			slots[name] = at
		}
	}
	return slots
}()

var (
	statingTags = h.NewSet(h.HTML, h.Title, h.Meta, h.Link, h.Script, h.Body)
	metaNames   = h.NewNames("content", "name", "property", "itemprop")
)

// readStatements reads the meta and link elements and the JSON-LD.
func (e *Extractor) readStatements() {
	s, stated := &e.scan, &e.stated
	*stated = statements{people: map[string]string{}, works: map[string]bool{}}
	inBody := false
	for s.Reset(e.source.HTML); s.Seek(statingTags); {
		if s.Kind() != h.StartTag {
			continue
		}
		e.scratch = e.scratch[:0]
		switch s.Tag() {
		case h.HTML:
			stated.language = cmp.Or(stated.language, strings.ToLower(string(clip(s.Attr("lang"), maxValue))))
		case h.Body:
			inBody = true
		case h.Title:
			if s.NextMode() == h.RCDATA && s.Next() {
				stated.set(title, rankUsual, string(clip(s.Text(), 4*maxValue)))
			}
		case h.Meta:
			e.readMeta(inBody)
		case h.Link:
			if hasToken(s.Attr("rel"), "license") {
				stated.set(license, rankExact, string(s.Attr("href").Decode(&e.scratch)))
			}
		case h.Script:
			if jsonld.IsType(s.Attr("type").Decode(&e.scratch)) && s.Next() {
				e.json.Parse(s.Text()).Value.WalkItems(stated.readItem)
			}
		}
	}
	stated.finishItems()
	stated.isCatalog = stated.isCatalog || strings.HasPrefix(stated.best(kind), "product")
}

func (e *Extractor) readMeta(inBody bool) {
	attrs := e.scan.Pick(metaNames)
	names := []h.Value{attrs.Value(1), attrs.Value(2), attrs.Value(3)}
	if inBody {
		names = names[:2] // There, microdata may be of a comment or a product.
	}
	for _, name := range names {
		var letters [40]byte
		at, isKnown := metaSlots[string(appendLetters(letters[:0], clip(name, len(letters))))]
		if !isKnown {
			continue
		}
		content := string(attrs.Value(0).Decode(&e.scratch))
		if at.field == author {
			e.stated.addAuthor(at.rank, content)
		} else {
			e.stated.set(at.field, at.rank, content)
		}
	}
}

// addAuthor adds to the list of that rank, since each author may have an element.
func (s *statements) addAuthor(r rank, name string) {
	list := &s.values[author][r]
	if len(*list) < maxAuthors*maxName && name != "" {
		*list += tidy(name, maxValue) + ";"
	}
}

func appendLetters(dst, name []byte) []byte {
	for _, c := range name {
		if isLetter(c) {
			dst = append(dst, c|0x20)
		}
	}
	return dst
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }

// hasToken reports whether a list such as rel has a word, which is in lower case.
func hasToken(list []byte, word string) bool {
	for token := range bytes.FieldsSeq(list) {
		if h.EqualFold(token, word) {
			return true
		}
	}
	return false
}
