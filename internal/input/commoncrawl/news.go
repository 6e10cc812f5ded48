package commoncrawl

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
)

const newsDirectory = "crawl-data/CC-NEWS/"

// newsBegan is the first month of CC-NEWS.
var newsBegan = time.Date(2016, time.August, 1, 0, 0, 0, 0, time.UTC)

// period is the time from from up to, but not including, until.
type period struct{ from, until time.Time }

func parsePeriod(text string) (period, error) {
	first, last, isRange := strings.Cut(text, "..")
	if !isRange {
		last = first
	}
	now := time.Now().UTC()
	from, fromOK := parseDate(first, period{from: newsBegan})
	to, toOK := parseDate(last, period{until: now})
	p := period{from.from, to.until}
	switch {
	case !fromOK || !toOK || strings.Trim(text, ". ") == "":
		return p, account.Usagef("{news} %q: use FROM..TO with years, months or days, such as 2024-01..2024-03", text)
	case p.from.After(now):
		return p, account.Usagef("{news} %s: that is in the future", text)
	case !p.until.After(newsBegan):
		return p, account.Usagef("{news} %s: CC-NEWS begins in 2016-08", text)
	case !p.from.Before(p.until):
		return p, account.Usagef("{news} %s: FROM is after TO", text)
	}
	if p.from.Before(newsBegan) {
		p.from = newsBegan
	}
	if p.until.After(now) {
		p.until = now
	}
	return p, nil
}

// parseDate returns the year, month or day that text names, or open if it is empty.
func parseDate(text string, open period) (period, bool) {
	text = strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(text), "CC-NEWS-"), "/", "-")
	if t, err := time.Parse("2006", text); err == nil {
		return period{t, t.AddDate(1, 0, 0)}, true
	}
	if t, err := time.Parse("2006-1", text); err == nil {
		return period{t, t.AddDate(0, 1, 0)}, true
	}
	if t, err := time.Parse("2006-1-2", text); err == nil {
		return period{t, t.AddDate(0, 0, 1)}, true
	}
	return open, text == ""
}

// holds goes by the time in a file's name, which is when the file was begun.
// A file whose name has none is kept.
func (p period) holds(key string) bool {
	stamp, _, _ := strings.Cut(strings.TrimPrefix(path.Base(key), "CC-NEWS-"), "-")
	begun, err := time.Parse("20060102150405", stamp)
	return err != nil || !begun.Before(p.from) && begun.Before(p.until)
}

// newsGrace is how long after its end a month's listing may still grow.
const newsGrace = 3 * 24 * time.Hour

func (c *Client) resolveNews(ctx context.Context, p period, list *FileList) (keys []string, err error) {
	month := time.Date(p.from.Year(), p.from.Month(), 1, 0, 0, 0, 0, time.UTC)
	for ; month.Before(p.until); month = month.AddDate(0, 1, 0) {
		l := listing{key: newsDirectory + month.Format("2006/01") + "/warc.paths.gz", kind: WARC}
		l.growing = time.Since(month.AddDate(0, 1, 0)) < newsGrace
		err := c.load(ctx, &l)
		if errors.Is(err, fs.ErrNotExist) && time.Since(month) < newsGrace && len(keys) > 0 {
			c.warn(fmt.Errorf("CC-NEWS has no listing for %s yet", month.Format("2006-01")))
			continue
		} else if err != nil {
			return nil, err
		}
		list.keepListing(l.key, l.data)
		for _, key := range l.keys {
			if p.holds(key) {
				keys = append(keys, key)
			}
		}
	}
	return keys, nil
}
