package commoncrawl

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/safetext"
	"github.com/warcmill/warcmill/internal/store"
)

const (
	catalogKey    = "collinfo.json"
	catalogMaxAge = 24 * time.Hour
	// refreshTimeout is how long the index server is waited for when an old copy would do.
	refreshTimeout = 20 * time.Second
)

// Crawl is an entry of the catalogue.
type Crawl struct {
	ID, Name string
	// From and To are zero where the server does not give them.
	From, To time.Time
}

// Crawls returns the catalogue, newest first. It is cached for a day, and an
// older copy is used, with a warning, when the index server fails.
func (c *Client) Crawls(ctx context.Context) ([]Crawl, error) {
	crawls, _, err := c.catalog(ctx)
	return crawls, err
}

// catalogURL prefers a local mirror's own copy to the default index server, so
// that "latest" still means the crawl that was downloaded.
func (c *Client) catalogURL() string {
	if own := store.Join(c.Data(), catalogKey); c.Index() == DefaultIndexURL && store.IsLocal(own) {
		if _, err := os.Stat(own); err == nil {
			return own
		}
	}
	return store.Join(c.Index(), catalogKey)
}

func (c *Client) catalog(ctx context.Context) ([]Crawl, []byte, error) {
	url := c.catalogURL()
	cache := c.cachePath(url)
	cached, age := readCache(cache)
	old, oldErr := parseCatalog(cached)
	fetchCtx := ctx
	if oldErr == nil {
		if age < catalogMaxAge {
			return old, cached, nil
		}
		var cancel context.CancelFunc
		fetchCtx, cancel = context.WithTimeout(ctx, refreshTimeout)
		defer cancel()
	}
	crawls, data, err := c.fetchCatalog(fetchCtx, url)
	if err == nil {
		c.writeCache(ctx, cache, data)
		return crawls, data, nil
	}
	if oldErr != nil || ctx.Err() != nil {
		return nil, nil, err
	}
	c.warn(fmt.Errorf("using a list of crawls that is %.0f hours old: %w", age.Hours(), err))
	return old, cached, nil
}

func (c *Client) fetchCatalog(ctx context.Context, url string) ([]Crawl, []byte, error) {
	data, err := c.fetch(ctx, url)
	if err != nil {
		return nil, nil, err
	}
	crawls, err := parseCatalog(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", store.Redact(url), err)
	}
	return crawls, data, nil
}

func parseCatalog(data []byte) ([]Crawl, error) {
	var entries []struct {
		ID, Name, From, To string
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &entries); err != nil {
		return nil, fmt.Errorf("not a list of crawls: %w", err)
	}
	var crawls []Crawl
	for _, e := range entries {
		if crawlID().MatchString(e.ID) {
			crawls = append(crawls, Crawl{e.ID, safetext.Line(e.Name), parseTime(e.From), parseTime(e.To)})
		}
	}
	if len(crawls) == 0 {
		return nil, errors.New("it lists no crawls")
	}
	slices.SortStableFunc(crawls, func(a, b Crawl) int { return cmp.Compare(b.ID, a.ID) })
	return crawls, nil
}

func parseTime(text string) time.Time {
	t, _ := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(text, "Z"))
	return t
}

// CrawlIDs returns the ids that a value of --crawl stands for, without repeats,
// in the order given. A year or last:N yields its crawls newest first.
func (c *Client) CrawlIDs(ctx context.Context, crawl string) ([]string, error) {
	terms, err := parseList("crawl", crawl, parseCrawlTerm)
	if err != nil {
		return nil, err
	}
	ids, _, err := c.crawlIDs(ctx, terms)
	return ids, err
}

// crawlIDs also returns the catalogue, if it was needed.
func (c *Client) crawlIDs(ctx context.Context, terms []crawlTerm) (ids []string, catalog []byte, err error) {
	var crawls []Crawl
	for _, term := range terms {
		if term.id != "" {
			ids = append(ids, term.id)
			continue
		}
		if crawls == nil {
			if crawls, catalog, err = c.catalog(ctx); err != nil {
				return nil, nil, account.Errorf("cannot list the crawls ({crawl} with an id needs no list): %w", err)
			}
		}
		before := len(ids)
		for i, crawl := range crawls {
			if i < term.last || term.year != "" && slices.Contains(strings.Split(crawl.ID, "-"), term.year) {
				ids = append(ids, crawl.ID)
			}
		}
		if len(ids) == before {
			return nil, nil, account.Usagef("{crawl} %s: there is no crawl of that year; `warcmill catalog` lists them", term.year)
		}
		if term.last > len(crawls) {
			c.warn(account.Errorf("{crawl} last:%d: there are only %d crawls", term.last, len(crawls)))
		}
	}
	return withoutRepeats(ids), catalog, nil
}
