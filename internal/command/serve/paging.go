package serve

import (
	"strconv"

	"github.com/dustin/go-humanize"
)

const (
	maxLimit = 200
	// maxNumber keeps every product of a page and a limit within 64 bits.
	maxNumber = 1e15
)

// paging says which part of a list a view has.
type paging struct {
	Total int64 `json:"total"`
	// HasMore says that counting has stopped at Total.
	HasMore  bool   `json:"more_than_total,omitempty"`
	Page     int64  `json:"page"`
	Pages    int64  `json:"pages"`
	Limit    int64  `json:"limit"`
	Previous string `json:"previous,omitempty"`
	Next     string `json:"next,omitempty"`
	// Steps lead to the pages nearby, the first and the last. A gap has no Target.
	Steps []link `json:"-"`
}

func (c *call) paging(limit int64) (p paging, err error) {
	if p.Page, err = c.number("page", 1, 1, maxNumber); err != nil {
		return p, err
	}
	p.Limit, err = c.number("limit", limit, 1, maxLimit)
	return p, err
}

func (p *paging) offset() int64 { return (p.Page - 1) * p.Limit }

// First is the place of the page's first item, from 1.
func (p *paging) First() int64 { return p.offset() + 1 }

// Last is the place of its last.
func (p *paging) Last() int64 { return min(p.offset()+p.Limit, p.Total) }

// setTotal returns a problem if the page lies beyond the last.
func (p *paging) setTotal(c *call, total int64) error {
	p.Total = total
	p.Pages = max((total+p.Limit-1)/p.Limit, 1)
	linkTo := func(page int64) string { return c.With("page", strconv.FormatInt(page, 10)) }
	if p.Page > p.Pages {
		beyond := notFound("The list is not that long", "There is no page %s; the last is page %s.", humanize.Comma(p.Page), humanize.Comma(p.Pages))
		beyond.Parameter = "page"
		return beyond.withWayOut("Go to the last page", linkTo(p.Pages))
	}
	if p.Page > 1 {
		p.Previous = linkTo(p.Page - 1)
	}
	if p.Page < p.Pages {
		p.Next = linkTo(p.Page + 1)
	}
	var latest int64
	for _, page := range []int64{1, p.Page - 1, p.Page, p.Page + 1, p.Page + 2, p.Pages} {
		if page <= latest || page > p.Pages {
			continue
		}
		if page > latest+1 {
			p.Steps = append(p.Steps, link{Label: "…"})
		}
		p.Steps = append(p.Steps, link{humanize.Comma(page), linkTo(page), page == p.Page})
		latest = page
	}
	return nil
}
