package jobs

import (
	"github.com/warcmill/warcmill/jobs/internal/duplicate"
	"github.com/warcmill/warcmill/jobs/internal/pagekey"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// longTextRow spells out the location, so that further columns come after it.
type longTextRow[F any] struct {
	Row textRow
	mapreduce.Location
	Further F
}

type truncatedColumn struct {
	Truncated bool `doc:"whether the capture was probably cut short"`
}

type metaColumns struct {
	Published      string `doc:"the day of first publication, such as 2024-03-09"`
	Author         string `doc:"names, parted by semicolons"`
	Description    string `doc:"the page's summary of itself"`
	SiteName       string `doc:"the name that the site gives itself"`
	License        string `doc:"the licence that the page declares, such as CC-BY-4.0, or its URL"`
	Robots         string `doc:"restrictions such as noindex, noai and tdm-reservation, parted by commas"`
	Cut            truncatedColumn
	Crawl          string  `doc:"the crawl that the archive's path names, such as CC-MAIN-2025-05"`
	LanguageScore  float64 `doc:"how sure detection is of the language, from 0 to 1; 0 if it finds another"`
	LanguageSource string  `doc:"label, declared or detected"`
	Script         string  `doc:"of the text, in ISO 15924, such as Latn"`
}

type digestColumn struct {
	Digest string `doc:"of the payload, or in WET of the text"`
}

type formatColumns struct {
	Format string `doc:"pdf, docx, pptx, xlsx, odt, ods, odp or epub; empty for any other page"`
	Pages  *int   `doc:"how many pages, slides or sheets a document has, if it says"`
}

type documentColumns struct {
	Published string `doc:"the day on which a document was made, such as 2024-03-09"`
	Author    string `doc:"of a document: names, parted by semicolons"`
	Cut       truncatedColumn
	Kind      formatColumns
}

type bothColumns[A, B any] struct {
	First  A
	Second B
}

// readText returns a nil reader for a page that has no row.
type readText = func(*mapreduce.Task, *page.Page) (*textReader, error)

// A columnsOf gives the further columns of the page that a reader has just read.
type columnsOf[F any] = func(*mapreduce.Task, *textReader) (F, error)

func withTextColumns(spec mapreduce.Spec, o TextOptions, pages mapreduce.Source[*page.Page], read readText) *mapreduce.Job {
	switch {
	case o.Meta && o.Documents:
		return extractWithDigest(spec, o, pages, read, both(metaOf, formatOf))
	case o.Meta:
		return extractWithDigest(spec, o, pages, read, metaOf)
	case o.Documents:
		return extractWithDigest(spec, o, pages, read, documentOf)
	case o.MarkTruncated:
		return extractWithDigest(spec, o, pages, read, truncatedOf)
	case o.Digest:
		return extractWith(spec, pages, read, digestOf)
	}
	return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(textRow)) error {
		reader, err := read(t, p)
		if reader != nil {
			emit(reader.row)
		}
		return err
	})
}

// extractWithDigest puts that last, if it is asked for.
func extractWithDigest[F any](spec mapreduce.Spec, o TextOptions, pages mapreduce.Source[*page.Page], read readText, further columnsOf[F]) *mapreduce.Job {
	if o.Digest {
		return extractWith(spec, pages, read, both(further, digestOf))
	}
	return extractWith(spec, pages, read, further)
}

func extractWith[F any](spec mapreduce.Spec, pages mapreduce.Source[*page.Page], read readText, further columnsOf[F]) *mapreduce.Job {
	return mapreduce.Extract(spec, pages, func(t *mapreduce.Task, p *page.Page, emit func(longTextRow[F])) error {
		reader, err := read(t, p)
		if reader == nil {
			return err
		}
		columns, err := further(t, reader)
		emit(longTextRow[F]{reader.row, t.Location(), columns})
		return err
	})
}

func truncatedOf(_ *mapreduce.Task, r *textReader) (truncatedColumn, error) {
	return truncatedColumn{r.page.Truncated()}, nil
}

func digestOf(_ *mapreduce.Task, r *textReader) (digestColumn, error) {
	digest, err := duplicate.DigestOf(r.page)
	return digestColumn{digest}, err
}

func both[A, B any](first columnsOf[A], second columnsOf[B]) columnsOf[bothColumns[A, B]] {
	return func(t *mapreduce.Task, r *textReader) (c bothColumns[A, B], err error) {
		if c.First, err = first(t, r); err != nil {
			return c, err
		}
		c.Second, err = second(t, r)
		return c, err
	}
}

func formatOf(_ *mapreduce.Task, r *textReader) (formatColumns, error) {
	columns := formatColumns{Format: r.document.Format}
	if r.document.Pages > 0 {
		columns.Pages = &r.document.Pages
	}
	return columns, nil
}

func documentOf(t *mapreduce.Task, r *textReader) (documentColumns, error) {
	format, err := formatOf(t, r)
	return documentColumns{r.document.Published, r.document.Author, truncatedColumn{r.page.Truncated()}, format}, err
}

func metaOf(t *mapreduce.Task, r *textReader) (metaColumns, error) {
	about, err := r.page.About()
	if err != nil {
		return metaColumns{}, err
	}
	robots, err := r.page.Robots()
	return metaColumns{
		Published: about.Published, Author: about.Author, Description: about.Description, SiteName: about.SiteName,
		License: about.License, Robots: robots, Cut: truncatedColumn{r.page.Truncated()}, Crawl: pagekey.CrawlOf(t.File()),
		LanguageScore: r.verdict.Score, LanguageSource: r.verdict.Source, Script: r.verdict.Script,
	}, err
}
