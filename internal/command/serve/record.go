package serve

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/run/fleet"
	"github.com/warcmill/warcmill/internal/safetext"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/serve/confine"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

const (
	// maxRecord bounds a record as stored, and maxBody what is decoded of it.
	maxRecord = 256 << 20
	maxBody   = 16 << 20
	// archiveTimeout leaves time to show a page without its record.
	archiveTimeout = 20 * time.Second
)

// useRecord gives use the record of the chosen capture, and its page. Both are valid during
// the call. It returns the error of use, or else a *problem that says how to get at the record.
func (s *server) useRecord(ctx context.Context, h *history, use func(*warc.Header, *page.Page) error) (err error) {
	listed := h.current()
	// Rows that name no archive have their own file as their location.
	if listed.File == "" || listed.File == account.Stdin || rowset.IsNamedLikeRows(listed.File) {
		return newProblem(http.StatusNotFound, "no-archive", "This page has no archive",
			"The index does not say where its record is. For headers and HTML, index files of archives, or rows with the columns file, offset and length.")
	}
	if listed.Length > maxRecord {
		p := newProblem(http.StatusUnprocessableEntity, "too-large", "This record is too large to show", "It has %s. This command prints it:", account.Bytes(listed.Length))
		return p.withCommand("warcmill", "cat", h.expectedFile(), "--offset", strconv.FormatInt(listed.Offset, 10))
	}
	ctx, cancel := context.WithTimeout(ctx, archiveTimeout)
	defer cancel()
	fault := s.archives.each(ctx, listed.File, h.bases, func(file string) error {
		location := records.Location{File: file, Offset: listed.Offset, Length: listed.Length, URL: listed.URL}
		return s.archives.read(ctx, location, h, func(header *warc.Header, p *page.Page) { err = use(header, p) })
	})
	if fault != nil {
		return s.explain(h, fault)
	}
	return err
}

// read gives use the header as it is stored. The page of a revisit has its original's content, if that is found.
func (a *archives) read(ctx context.Context, location records.Location, h *history, use func(*warc.Header, *page.Page)) error {
	var header *warc.Header
	useWhole := func(rec *warc.Record) error {
		p, err := page.FromRecord(rec, nil)
		if err == nil {
			use(header, p)
		}
		return err
	}
	isRevisit := false
	err := a.fetch(ctx, location, func(rec *warc.Record) error {
		header = rec.Header()
		isRevisit = rec.Type() == warc.TypeRevisit
		if isRevisit {
			return nil
		}
		return useWhole(rec)
	})
	if err != nil || !isRevisit {
		return err
	}
	joined := location
	joined.Original = a.originalOf(ctx, location, h)
	if joined.Original != nil && a.fetch(ctx, joined, useWhole) == nil {
		return nil
	}
	return a.fetch(ctx, location, useWhole)
}

func (a *archives) fetch(ctx context.Context, location records.Location, use func(*warc.Record) error) error {
	for stored := range a.finder.Fetcher.Stored(ctx, []records.Location{location}) {
		stored.MaxBodySize = maxBody
		rec, err := stored.Resolved(ctx, warc.NewReader(nil, nil))
		if err != nil {
			return err
		}
		return use(rec)
	}
	return ctx.Err()
}

// originalOf looks in the revisit's own crawl, and then in all that are served. It may return nil.
func (a *archives) originalOf(ctx context.Context, revisit records.Location, h *history) (found *records.Location) {
	if original := h.current().original; original != nil {
		_ = a.each(ctx, original.File, h.bases, func(file string) error { // The page says that the original is missing.
			found = &records.Location{File: file, Offset: original.Offset, Length: original.Length}
			return nil
		})
		return found
	}
	revisit.IsRevisit = true
	locations := []records.Location{revisit}
	if a.finder.FindOriginals(ctx, locations, a.crawlIndexes(ctx)) != nil {
		return nil
	}
	return locations[0].Original
}

// expectedFile is the archive's name as it would be typed in any directory.
func (h *history) expectedFile() string {
	file := h.current().File
	if !store.IsLocal(file) || filepath.IsAbs(file) {
		return store.Redact(file)
	}
	return store.Redact(store.Abs(store.Join(cmp.Or(h.bases...), file)))
}

func (s *server) explain(h *history, fault error) *problem {
	file := h.expectedFile()
	switch {
	case errors.Is(fault, confine.ErrOutside):
		p := newProblem(http.StatusForbidden, "archive-not-served", "The archive is not served",
			"The headers and HTML are in %s, which is below no directory that this server may open. "+
				"If you trust that place, start the server with it, or with the place that the archive has moved to:", file)
		return p.withCommand(s.commandWith(rootFor(file))...)
	case errors.Is(fault, fs.ErrNotExist):
		p := newProblem(http.StatusNotFound, "archive-missing", "The archive has moved",
			"The headers and HTML were in %s, which is no longer there. Start the server with the directory that has it now:", file)
		return p.withCommand(s.commandWith("NEW_DIR")...)
	case errors.Is(fault, context.DeadlineExceeded):
		return newProblem(http.StatusGatewayTimeout, "timeout", "The archive does not answer", "%s was not read within %v. Try again later.", file, archiveTimeout)
	}
	p := problemOf(fault)
	p.Title = "The record cannot be read"
	return p
}

// rootFor suggests the directory of an archive, or all of Common Crawl for one of its files.
func rootFor(file string) string {
	if root, _, ok := strings.Cut(file, "/crawl-data/"); ok && root != "" {
		return root
	}
	return parentOf(file)
}

// commandWith returns the words that serve the same directories, and the archives below one more.
func (s *server) commandWith(root string) []string {
	words := []string{"warcmill", "serve"}
	for _, d := range s.dirs {
		words = append(words, store.Redact(d.path))
	}
	for _, given := range s.archives.given {
		words = append(words, "--archives", store.Redact(given))
	}
	return append(words, "--archives", root)
}

// withCommand quotes for a shell, since the words may come from an index.
func (p *problem) withCommand(words ...string) *problem {
	for i, word := range words {
		if safetext.Line(word) != word {
			words[i] = "…" // A terminal might obey a control character, even between quotes.
		}
	}
	p.Command = fleet.Quote(words...)
	return p
}
