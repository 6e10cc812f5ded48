package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/warcmill/warcmill/internal/misuse"
	"github.com/warcmill/warcmill/internal/watjson"
	"github.com/warcmill/warcmill/internal/weburl"
	"github.com/warcmill/warcmill/warc"
)

// Query says which records Cat shows, and how. A record must fit every field
// that is set, and one value of each list.
type Query struct {
	// Offset is negative for any. Length, if positive, bounds what is fetched.
	Offset, Length int64
	IDs, URLs      []string

	Part Part
	// Terminal keeps binary content back, and makes text safe.
	Terminal bool
}

// Cat writes the records that q asks for. It is an error if there is none, or
// none for one of its ids or URLs.
func (p *Pass) Cat(ctx context.Context, dst io.Writer, q Query) error {
	if q.Offset >= 0 && len(p.Files) != 1 {
		return misuse.Errorf("--offset needs one file, not %d", len(p.Files))
	}
	s := &search{Query: q}
	s.ids.init(q.IDs, idKeys)
	s.urls.init(q.URLs, urlKeys)
	err := p.inOrder(ctx, dst, true, s.in)
	if err = cmp.Or(err, p.failures()); err != nil {
		return err
	}
	missing := append(s.ids.missing("id"), s.urls.missing("URL")...)
	switch shown := p.Counts.Chosen.Load(); {
	case shown == 0 && s.withoutPayload():
		return errors.New("no matching record holds a payload; --headers shows what they do hold")
	case len(missing) > 0:
		return fmt.Errorf("no record matches %s", strings.Join(missing, " or "))
	case shown == 0:
		return errors.New("no record matches")
	}
	return nil
}

// search is a Query under way.
type search struct {
	Query
	ids, urls wanted

	mu         sync.Mutex
	passedOver bool // a match had no payload
}

func (s *search) withoutPayload() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.passedOver
}

func (s *search) in(ctx context.Context, r *reading, w io.Writer) error {
	show := newShower(r, w, s.Part, s.Terminal)
	idsLeft := len(s.ids.values)
	use := func(rec *warc.Record) error {
		id, url := s.ids.find(rec.ID(), idKeys), s.urls.find(rec.URL(), urlKeys)
		if id == noMatch || url == noMatch {
			return nil
		}
		if s.Part == Payload && !s.hasPayload(rec, r.Types != nil) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.passedOver = true
			return nil
		}
		if err := show.record(rec); err != nil {
			return err
		}
		r.Counts.Chosen.Add(1)
		s.urls.mark(url)
		if s.ids.mark(id) {
			if idsLeft--; idsLeft == 0 {
				return errEnough
			}
		}
		return nil
	}
	if s.Offset >= 0 {
		return r.eachAt(ctx, s.Offset, s.Length, use)
	}
	return r.eachChosen(ctx, use)
}

// hasPayload keeps a request's body and the crawler's notes from being joined
// to a page, unless they were asked for.
func (s *search) hasPayload(rec *warc.Record, typeGiven bool) bool {
	switch rec.Type() {
	case warc.TypeRevisit:
		return false
	case warc.TypeRequest, warc.TypeMetadata, warc.TypeWarcinfo:
		return typeGiven || s.Offset >= 0 || len(s.IDs) > 0 || watjson.Holds(rec)
	}
	return true
}

// wanted is the values of --id or --url.
type wanted struct {
	values []string
	index  map[string]int // by each spelling

	mu    sync.Mutex
	found []bool
}

const (
	noMatch  = -1
	anyMatch = -2 // there are no values
)

func (w *wanted) init(values []string, keys func(string) []string) {
	w.index = map[string]int{}
	for _, value := range values {
		if w.find(value, keys) < 0 {
			for _, key := range keys(value) {
				w.index[key] = len(w.values)
			}
			w.values, w.found = append(w.values, value), append(w.found, false)
		}
	}
}

func (w *wanted) find(text string, keys func(string) []string) int {
	if len(w.values) == 0 {
		return anyMatch
	}
	for _, key := range keys(text) {
		if i, ok := w.index[key]; ok {
			return i
		}
	}
	return noMatch
}

// mark notes that a value was found, and reports whether that is news.
func (w *wanted) mark(i int) (first bool) {
	if i < 0 {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	first, w.found[i] = !w.found[i], true
	return first
}

func (w *wanted) missing(noun string) (phrases []string) {
	for i, value := range w.values {
		if !w.found[i] {
			phrases = append(phrases, fmt.Sprintf("the %s %q", noun, value))
		}
	}
	return phrases
}

// idKeys lets an id be typed without its brackets and its urn:uuid.
func idKeys(id string) []string {
	return []string{strings.TrimPrefix(strings.ToLower(bare(id)), "urn:uuid:")}
}

// urlKeys lets a URL be typed as a browser would take it. Without a scheme it
// stands for both http and https.
func urlKeys(url string) []string {
	url = bare(url)
	spellings := []string{url}
	if scheme, rest, ok := strings.Cut(url, ":"); url != "" && (!ok || strings.ContainsAny(scheme, "./") || rest != "" && rest[0] >= '0' && rest[0] <= '9') {
		spellings = []string{"http://" + url, "https://" + url}
	}
	keys := []string{url}
	for _, spelling := range spellings {
		if normal, _, _ := strings.Cut(weburl.Normalize(spelling), "#"); normal != "" && !slices.Contains(keys, normal) {
			keys = append(keys, normal)
		}
	}
	return keys
}
