package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/warcmill/warcmill/internal/command/search"
	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/internal/content/langcode"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/filter"
)

const (
	hitsPerPage = 10
	// maxQuery counts bytes. Each word is a lookup in every part.
	maxQuery = 2000
)

type searchView struct {
	paging
	Hits []hit `json:"hits"`
	// Documents and Languages are those of the whole index.
	Documents int64      `json:"documents"`
	Languages []language `json:"languages"`
	Warnings  []string   `json:"warnings,omitempty"`

	// IsAsked is false on the page before any search.
	IsAsked    bool `json:"-"`
	IsFiltered bool `json:"-"`
}

type hit struct {
	capture
	Score   float64   `json:"score"`
	Snippet []stretch `json:"snippet"`
	Site    string    `json:"-"`
}

type language struct {
	Code      string `json:"code"`
	Documents int64  `json:"documents"`
	IsChosen  bool   `json:"-"`
}

func (s *server) search(ctx context.Context, c *call) (*searchView, error) {
	result, err := c.result(ctx)
	if err != nil {
		return nil, err
	}
	index, err := result.openIndex(ctx)
	if err != nil {
		return nil, err
	}
	q := search.Query{Text: c.Param("q"), Ranks: s.ranks}
	c.Title = cmp.Or(q.Text, "Search")
	view := &searchView{
		Hits: []hit{}, Documents: index.Documents(), Languages: languagesOf(index, c.Param("lang")), Warnings: messagesOf(index.Warnings),
		IsAsked: c.isAPI || len(c.params) > 0, IsFiltered: c.Param("site")+c.Param("lang")+c.Param("since")+c.Param("until") != "",
	}
	if !view.IsAsked {
		return view, nil
	}
	if err := c.checkQuery(); err != nil {
		return view, err
	}
	if view.paging, err = c.paging(hitsPerPage); err != nil {
		return view, err
	}
	if q.Filter, err = c.filter(); err != nil {
		return view, err
	}
	q.Offset = int(min(view.offset(), view.Documents))
	q.Limit = int(view.Limit)
	found, err := index.Search(ctx, q)
	if errors.Is(err, fulltext.ErrDamaged) {
		c.dir.forget() // A part that is copied again would not be seen through the open file.
	}
	if err != nil {
		return view, err
	}
	for _, h := range found.Hits {
		view.Hits = append(view.Hits, hit{c.captureOfDocument(&h.Document), h.Score, stretches(h.Snippet.Text, h.Snippet.Matches), weburl.Host(h.URL)})
	}
	return view, view.setTotal(c, found.Total)
}

func (c *call) checkQuery() error {
	if size := len(c.Param("q")); size > maxQuery {
		return badParameter("q", "That query is too long", fmt.Errorf("it has %d bytes, and may have %d", size, maxQuery))
	}
	return nil
}

// languagesOf includes the chosen one, so that the form shows it even if no page has it.
func languagesOf(index *search.Index, chosen string) []language {
	chosen = cmp.Or(langcode.Of(chosen), chosen)
	languages := []language{}
	for _, l := range index.Languages() {
		if l.Code != "" {
			languages = append(languages, language{l.Code, l.Documents, l.Code == chosen})
		}
	}
	if chosen != "" && !slices.ContainsFunc(languages, func(l language) bool { return l.IsChosen }) {
		languages = append(languages, language{Code: chosen, IsChosen: true})
	}
	return languages
}

// filter takes every parameter for a value, where the flags of the same meaning also take files.
func (c *call) filter() (_ *filter.Filter, err error) {
	spec := filter.Spec{Since: c.Param("since"), Until: c.Param("until")}
	if site := c.Param("site"); site != "" {
		if spec.Domains, err = input.ParseDomains(site); err != nil {
			return nil, badParameter("site", "That is no site", err)
		}
	}
	for _, name := range []string{"since", "until"} {
		if _, err := filter.ParseDate(c.Param(name)); err != nil && c.Param(name) != "" {
			return nil, badParameter(name, "That is no date", err)
		}
	}
	if _, err := spec.Period(); err != nil {
		return nil, badParameter("until", "The dates are in the wrong order", fmt.Errorf("%s is after %s", spec.Since, spec.Until))
	}
	if lang := c.Param("lang"); lang != "" {
		spec.Languages = []string{lang}
	}
	if spec.IsZero() {
		return nil, nil
	}
	compiled, err := search.CompileFilter(spec)
	if err != nil { // All else has been checked.
		return nil, badParameter("lang", "That is no language", fmt.Errorf("%.40q is no code such as de or deu", c.Param("lang")))
	}
	return compiled, nil
}
