package commoncrawl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
)

// Query chooses single captures, through an index.
type Query struct {
	// Patterns are URLs (example.com/about), prefixes (example.com/docs/*), domains with
	// their subdomains (*.example.com, *.de), or * for everything. The scheme, www. and
	// letter case make no difference. Without any, Filter.Domains stand in.
	Patterns []string
	// PatternLists name files of more patterns.
	PatternLists []string
	// Match takes patterns without wildcards as exact, prefix, host or domain.
	Match string

	// Crawl is an ID such as CC-MAIN-2025-05, "last:3", a year, or several of those between
	// commas. The default is "latest".
	Crawl string
	// Indexes are searched in place of a crawl. Each is the path or URL of a CDX(J), ZipNum,
	// Parquet or WACZ file, or a directory of them such as that of your own crawl.
	Indexes []string
	// Via is the route to the index: zipnum, server, columnar, or scan to read all of
	// Indexes. The default chooses one that suits the patterns, and has a fallback.
	Via string

	// Filter leaves out captures. Without it, those of every status and type are found.
	// A job on pages still passes over all but 2xx, unless Statuses or its Spec says otherwise.
	Filter Filter
	// Latest keeps the newest capture of each URL, of those that pass the Filter.
	Latest bool
	// Current is like Latest, but leaves out a URL whose newest capture fails the Filter.
	Current bool
	// Closest keeps the capture of each URL that is nearest to a date, such as "2024-03-01".
	Closest string
	// Unique keeps the first capture of each payload.
	Unique bool
	// RawRevisits takes a revisit as it is stored, and not for the capture that it repeats.
	RawRevisits bool
	// Limit keeps only the first so many.
	Limit int64

	// ListColumn has the headings or positions to read in lists that are tables.
	ListColumn []string
	// SkipBadRows passes over the bad rows of lists, with a warning.
	SkipBadRows bool
}

// Validate finds the wrong usage that shows without a request, and without reading a
// list. Every call that takes q does so too.
func (q Query) Validate() error {
	if err := q.Filter.Validate(); err != nil {
		return err
	}
	search := q.search()
	search.Crawl = q.Crawl
	if len(q.PatternLists)+len(q.Filter.Domains) > 0 {
		search.Patterns = append(slices.Clip(q.Patterns), "example.com") // It stands for what those will give.
	}
	if len(search.Patterns) == 0 {
		return account.Usagef("the Query asks for nothing: give Patterns such as *.example.com, or Filter.Domains")
	}
	return cmp.Or(search.Validate(), Files{Crawl: q.Crawl}.Validate())
}

func (q Query) search() lookup.Query {
	return lookup.Query{
		Patterns: q.Patterns, Match: q.Match, Indexes: q.Indexes, Via: q.Via,
		Latest: q.Latest, Current: q.Current, Closest: q.Closest, Unique: q.Unique, RawRevisits: q.RawRevisits, Limit: q.Limit,
	}
}

func (q Query) apply(r *input.Request) {
	r.Query = q.search()
	r.URLLists = q.PatternLists
	r.Files.Crawl = cmp.Or(q.Crawl, r.Files.Crawl)
	q.Filter.apply(r)
}

// prepare returns what one call with q needs.
func (c *Client) prepare(ctx context.Context, q Query) (env *input.Env, request input.Request, err error) {
	if err := q.Validate(); err != nil {
		return nil, request, err
	}
	q.apply(&request)
	options := c.options(ctx)
	options.Lists.Columns = q.ListColumn
	options.Lists.SkipBadRows = q.SkipBadRows
	env, err = input.NewEnv(options)
	return env, request, err
}

// Capture is what was fetched from a URL at one time, as an index lists it. What the
// index does not say is zero.
type Capture struct {
	URL  string
	Date time.Time
	// Status is that of the HTTP response, and Redirect its Location header, which may be relative.
	Status   int
	Redirect string
	// MediaType is as the server spelled it, and DetectedType goes by the content.
	MediaType, DetectedType string
	Charset                 string
	// Languages are ISO 639-3 codes such as "eng", the main one first.
	Languages []string
	// Digest is that of the payload, so captures with the same one have the same content. It is
	// SHA-1 in Base32, without the "sha1:" of a record's header.
	Digest string
	// Truncated is why the crawler has cut the payload short, such as "length".
	Truncated string
	// Crawl is the ID of its crawl, or "" in an index of your own.
	Crawl string
	// File is the URL or path of the archive. Offset and Length count its bytes as stored.
	File           string
	Offset, Length int64
	// Original is the capture whose payload a revisit repeats. It is nil for any other, and
	// if that was not found. Such a revisit has the MediaType "warc/revisit".
	Original *Capture
}

// Validate reports wrong usage unless c can be fetched, for which it needs only File and Offset.
// With a Length that takes fewer requests, and with a URL and a Digest the record is checked against them.
func (c Capture) Validate() error {
	if c.File == "" || c.Offset < 0 || c.Length < 0 {
		return account.Usagef("a Capture needs a File, and an Offset and a Length that are not negative, unlike that of %.200q", c.URL)
	}
	return nil
}

func (c Capture) apply(r *input.Request) { r.Captures = append(r.Captures, c.location()) }

func (c Capture) location() records.Location {
	l := records.Location{File: c.File, Offset: c.Offset, Length: c.Length, URL: c.URL, Digest: c.Digest, Languages: strings.Join(c.Languages, ",")}
	l.IsRevisit = c.Original != nil || c.MediaType == records.RevisitType
	if original := c.Original; original != nil {
		l.Original = &records.Location{File: original.File, Offset: original.Offset, Length: original.Length}
	}
	return l
}

func captureOf(row *lookup.Row, at *records.Location) Capture {
	listed := row.Content()
	c := Capture{
		URL: listed.URL, Date: listed.Time(), Status: listed.Status, Redirect: listed.Redirect,
		MediaType: listed.MediaType, DetectedType: listed.DetectedType, Charset: listed.Charset,
		Digest: listed.Digest, Truncated: listed.Truncated, Crawl: row.Crawl,
		File: at.File, Offset: at.Offset, Length: at.Length,
	}
	if c.MediaType == "unk" {
		c.MediaType = ""
	}
	if listed.Languages != "" {
		c.Languages = strings.Split(listed.Languages, ",")
	}
	if at.Original != nil {
		c.Original = new(captureOf(row.Original, at.Original))
	}
	return c
}

var errStopped = errors.New("no more captures are wanted")

// Query searches the index, and yields the captures as they arrive: by their URLs with the
// host reversed, and then by time. It fetches none of them.
//
// An error is the last thing that it yields. If a part of the index cannot be read, the
// captures of the other parts come first, and the error has [ErrIncomplete].
func (c *Client) Query(ctx context.Context, q Query) iter.Seq2[Capture, error] {
	return func(yield func(Capture, error) bool) {
		err := c.search(ctx, q, lookup.ForPrinting, func(capture Capture) bool { return yield(capture, nil) })
		if err != nil && !errors.Is(err, errStopped) {
			yield(Capture{}, err)
		}
	}
}

func (c *Client) search(ctx context.Context, q Query, use lookup.Use, yield func(Capture) bool) error {
	env, request, err := c.prepare(ctx, q)
	if err != nil {
		return err
	}
	search := input.Search{Env: env}
	search.Query, err = request.ResolveQuery(ctx, env)
	if err != nil {
		return err
	}
	search.Query.Use = use
	locate := env.Finder.Locator()
	err = search.Each(ctx, func(row *lookup.Row) error {
		at, err := locate(*row)
		if err == nil && !yield(captureOf(row, &at)) {
			return errStopped
		}
		return cmp.Or(err, ctx.Err())
	})
	switch {
	case errors.Is(err, errStopped):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case search.FirstFault != nil:
		return fmt.Errorf("%w: %w", ErrIncomplete, search.FirstFault)
	case err == nil && search.UnjudgedOrphans > 0:
		return fmt.Errorf("%w: the Filter could not judge %s, for want of their originals", ErrIncomplete, account.Count(search.UnjudgedOrphans, "revisit"))
	}
	return err
}
