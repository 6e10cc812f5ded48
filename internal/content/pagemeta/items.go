package pagemeta

import (
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/content/jsonld"
)

const (
	maxPeople = 1000
	// With more articles than maxWorks in its JSON-LD, a page is a list of them.
	maxWorks = 3
)

var workTypes = newWordSet("report recipe howto question review creativework dataset thesis podcastepisode claimreview")

// rankOf says how well an item stands for the page, if it does at all.
func rankOf(types []string) (r rank, standsForPage bool) {
	r = ranks
	for _, name := range types {
		name = strings.ToLower(name)
		switch {
		case strings.HasSuffix(name, "article"), strings.HasSuffix(name, "posting"), strings.HasSuffix(name, "post"), workTypes[name]:
			r = rankWork
		case name == "collectionpage", name == "searchresultspage":
		case strings.HasSuffix(name, "page"):
			r = min(r, rankPage)
		case name == "videoobject":
			r = min(r, rankFallback)
		}
	}
	return r, r < ranks
}

// member is Get for keys in any letter case.
func member(item jsonld.Value, names ...string) jsonld.Value {
	for _, name := range names {
		for key, value := range item.Members() {
			if len(key) == len(name) && strings.EqualFold(string(key), name) && len(value) > len(`""`) {
				return value
			}
		}
	}
	return nil
}

// textOf returns the first string of a value, which may be in a list, or in an object
// under one of some keys.
func textOf(value jsonld.Value, keys ...string) string {
	for first := range value.Each() {
		if first.IsObject() {
			return member(first, append(keys, "@value")...).Text()
		}
		return first.Text()
	}
	return ""
}

// readItem takes in one item at the top of a script.
func (s *statements) readItem(item jsonld.Value) {
	types := item.Types()
	if slices.Contains(types, "WebSite") {
		s.set(siteName, rankExact, textOf(member(item, "name")))
	}
	r, standsForPage := rankOf(types)
	s.isArticle = s.isArticle || r == rankWork
	s.isCatalog = s.isCatalog || slices.Contains(types, "Product") || slices.Contains(types, "CollectionPage")
	if !standsForPage {
		s.notePerson(item)
		return
	}
	s.readWork(item, r)
	if main := member(item, "mainEntity"); main.IsObject() {
		if r, isWork := rankOf(main.Types()); isWork {
			s.readWork(main, r)
		}
	}
}

func (s *statements) notePerson(item jsonld.Value) {
	if id := item.Get("@id").Text(); id != "" && len(s.people) < maxPeople && s.people[id] == "" {
		s.people[id] = nameOf(item)
	}
}

func nameOf(person jsonld.Value) string {
	if !person.IsObject() {
		return person.Text()
	}
	var names []string
	for name := range member(person, "name").Each() {
		if len(names) < maxAuthors {
			names = append(names, textOf(name))
		}
	}
	if len(names) > 0 {
		return clip(strings.Join(names, ";"), maxValue)
	}
	return strings.TrimSpace(member(person, "givenName").Text() + " " + member(person, "familyName").Text())
}

// readWork reads an item in one pass, since its text may be most of the page.
func (s *statements) readWork(item jsonld.Value, r rank) {
	created := ""
	for key, value := range item.Members() {
		switch strings.ToLower(string(key)) {
		case "headline":
			s.set(title, rankWork, textOf(value))
			if r == rankWork && len(s.works) <= maxWorks {
				s.works[textOf(value)] = true
			}
		case "datepublished", "dateposted", "uploaddate":
			s.set(published, r, textOf(value))
		case "datecreated":
			created = textOf(value)
		case "author", "creator":
			s.readAuthors(value, r)
		case "description":
			s.set(description, max(r, rankPage), textOf(value))
		case "publisher":
			s.set(siteName, rankPage, member(value, "name").Text())
		case "license":
			if r != rankFallback {
				s.set(license, r, textOf(value, "url", "@id", "name"))
			}
		}
	}
	s.set(published, r, created)
}

func (s *statements) readAuthors(authors jsonld.Value, r rank) {
	if s.values[author][r] != "" || s.authorIDs[r] != nil {
		return
	}
	for person := range authors.Each() {
		id := person.Get("@id").Text()
		if name := nameOf(person); name != "" {
			s.addAuthor(r, name)
		} else if id != "" && len(s.authorIDs[r]) < maxAuthors {
			s.authorIDs[r] = append(s.authorIDs[r], id)
		}
	}
}

// finishItems does what has to wait until every script is read.
func (s *statements) finishItems() {
	for r, ids := range s.authorIDs {
		for _, id := range ids {
			s.addAuthor(rank(r), s.people[id])
		}
	}
	if len(s.works) > maxWorks {
		for _, f := range []field{title, published, author} {
			s.values[f][rankWork] = ""
		}
		s.isArticle, s.isCatalog = false, true
	}
}
