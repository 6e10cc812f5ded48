package serve

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/internal/command/search"
	"github.com/warcmill/warcmill/internal/input/records"
)

const (
	// maxLinkedURL keeps an address that holds a URL within maxHeaderBytes, even if all of it is escaped.
	maxLinkedURL    = 16 << 10
	timestampLayout = "20060102150405"
)

// A capture is a page as an index or a crawl lists it.
type capture struct {
	URL       string    `json:"url"`
	Title     string    `json:"title,omitempty"`
	Date      time.Time `json:"date,omitzero"`
	Language  string    `json:"language,omitempty"`
	Status    int       `json:"status,omitempty"`
	MediaType string    `json:"mime,omitempty"`
	IsRevisit bool      `json:"revisit,omitempty"`
	File      string    `json:"file,omitempty"`
	Offset    int64     `json:"offset"`
	Length    int64     `json:"length"`
	// Link is the address of its page.
	Link      string `json:"link"`
	IsCurrent bool   `json:"current,omitempty"`

	// id is the document's number in an index, and the record's offset in a crawl.
	id int64
	// original is that of a revisit in a crawl.
	original *records.Location
}

// params name a capture by more than its id, which an append or an overwrite changes.
func (listed *capture) params() []string {
	pairs := []string{"id", strconv.FormatInt(listed.id, 10)}
	if len(listed.URL) <= maxLinkedURL {
		pairs = append(pairs, "url", listed.URL, "time", listed.timestamp())
	}
	return pairs
}

func (listed *capture) timestamp() string {
	if listed.Date.IsZero() {
		return ""
	}
	return listed.Date.UTC().Format(timestampLayout)
}

func (c *call) linkToPage(listed *capture) string {
	return c.Link("page", append(listed.params(), "q", c.Param("q"), "show", c.Param("show"))...)
}

func (c *call) captureOfDocument(d *search.Document) capture {
	listed := capture{URL: d.URL, Title: d.Title, Date: d.Date.UTC(), Language: d.Language, File: d.File, Offset: d.Offset, Length: d.Length, id: d.Number}
	listed.Link = c.linkToPage(&listed)
	return listed
}

// A history is the captures of one URL, the earliest first, of which a call has chosen one.
type history struct {
	captures []capture
	chosen   int
	// text is the chosen one's, if it comes from an index.
	text string
	// bases are where its File may start, if that is relative.
	bases    []string
	warnings []string
}

func (h *history) current() *capture { return &h.captures[h.chosen] }

func (s *server) findHistory(ctx context.Context, c *call) (h *history, err error) {
	id, err := c.number("id", -1, 0, maxNumber)
	if err != nil {
		return nil, err
	}
	if c.Param("url") == "" && (c.dir.isCrawl || id < 0) {
		return nil, badParameter("url", "No page is named", errors.New("give the URL of a page as the parameter url"))
	}
	if c.dir.isCrawl {
		return s.historyInCrawl(ctx, c, id)
	}
	return historyInIndex(ctx, c, id)
}

// choose takes the capture that fits the call best, and among equals the latest.
func (h *history) choose(c *call, id int64) error {
	best := -1
	for i, listed := range slices.Backward(h.captures) {
		if stamp := c.Param("time"); stamp != "" && stamp != listed.timestamp() {
			continue
		}
		fit := 0
		if listed.URL == c.params.Get("url") {
			fit += 2
		}
		if listed.id == id {
			fit++
		}
		if fit > best {
			h.chosen = i
			best = fit
		}
	}
	switch {
	case len(h.captures) == 0:
		return notFound("There is no such page", "This %s has no capture of %.200q.", c.dir.kind(), c.Param("url")).withWayOut("Go to "+c.dir.name, c.Link(""))
	case best < 0:
		return notFound("There is no such capture", "The URL has none from that time.").withWayOut("See its latest", c.With("time", "", "id", ""))
	}
	return nil
}

func historyInIndex(ctx context.Context, c *call, id int64) (*history, error) {
	result, err := c.result(ctx)
	if err != nil {
		return nil, err
	}
	index, err := result.openIndex(ctx)
	if err != nil {
		return nil, err
	}
	documents, err := documentsOf(ctx, index, c.params.Get("url"), id)
	if errors.Is(err, search.ErrNoDocument) {
		return nil, notFound("There is no such page", "This index has no page with the id %d.", id).withWayOut("Search", c.Link("search"))
	}
	if err != nil {
		return nil, err
	}
	h := &history{bases: []string{result.workingDir, ".", parentOf(c.dir.path)}}
	for i := range documents {
		h.captures = append(h.captures, c.captureOfDocument(&documents[i]))
	}
	if err := h.choose(c, id); err != nil {
		return nil, err
	}
	_, h.text, err = index.Document(ctx, h.current().id)
	return h, err
}

// documentsOf returns the captures of a URL, or without one those of the document with that number.
func documentsOf(ctx context.Context, index *search.Index, url string, number int64) ([]search.Document, error) {
	if url != "" {
		return index.Captures(ctx, url)
	}
	document, _, err := index.Document(ctx, number)
	if err != nil || document.URL == "" { // Rows may have no URLs.
		return []search.Document{document}, err
	}
	return index.Captures(ctx, document.URL)
}
