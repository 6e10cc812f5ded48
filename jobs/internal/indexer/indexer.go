// Package indexer brings pages and the links to them together, and writes a full-text index of them.
package indexer

import (
	"context"
	"io"
	"iter"
	"time"
	"unicode/utf8"

	"github.com/warcmill/warcmill/internal/content/fulltext"
	"github.com/warcmill/warcmill/mapreduce"
)

// maxTitle is where a title is cut, in bytes.
const maxTitle = 1 << 10

// Page is what is indexed of a capture.
type Page struct {
	URL      string    `doc:"the page"`
	Title    string    `doc:"its title"`
	Date     time.Time `doc:"the time of capture"`
	Language string    `doc:"the main language in ISO 639-3"`
	Text     []byte    `doc:"the text, up to 8 MiB"`
	mapreduce.Location
}

// An Entry is a page, or else the text of a link. Its key is that of the page's or the target's URL.
type Entry struct {
	// Pages has at most one, so that a link takes few bytes.
	Pages  []Page
	Anchor string
}

// EmitPage adds the location, and cuts what is too long.
func EmitPage(t *mapreduce.Task, p Page, emit func(string, Entry)) {
	if len(p.Text) > fulltext.MaxText {
		t.Count("texts-cut", 1)
	}
	p.Text = cut(p.Text, fulltext.MaxText)
	p.Title = cut(p.Title, maxTitle)
	p.Location = t.Location()
	t.Count("text-bytes", int64(len(p.Text)))
	emit(fulltext.Key(p.URL), Entry{Pages: []Page{p}})
}

func cut[T string | []byte](text T, size int) T {
	if len(text) <= size {
		return text
	}
	end := size
	for end > size-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

type row struct {
	Page
	// They are known only after all captures of a URL, so the last one brings them.
	Anchors []string `doc:"with --anchors, the texts of links to the page"`
}

// Job returns the job that indexes the entries.
func Job(spec mapreduce.Spec, entries mapreduce.Source[mapreduce.Pair[string, iter.Seq[Entry]]]) *mapreduce.Job {
	return mapreduce.ExtractParts(spec, entries, join, fulltext.Ending, openPart)
}

func join(_ *mapreduce.Task, group mapreduce.Pair[string, iter.Seq[Entry]], emit func(row)) error {
	var anchors anchorTexts
	var last *Page
	for entry := range group.Value {
		if len(entry.Pages) == 0 {
			anchors.add(entry.Anchor)
			continue
		}
		if last != nil {
			emit(row{Page: *last})
		}
		last = &entry.Pages[0]
	}
	if last != nil {
		emit(row{*last, anchors.texts})
	}
	return nil
}

type partWriter struct {
	index *fulltext.Writer
	dst   io.Writer
}

func openPart(ctx context.Context, part mapreduce.Part) (mapreduce.PartWriter[row], error) {
	index, err := fulltext.NewWriter(ctx, part.TempDir, part.Memory)
	return partWriter{index, part.Writer}, err
}

func (w partWriter) Add(r row) error {
	page := fulltext.Page{URL: r.URL, Title: r.Title, Language: r.Language, Date: r.Date, File: r.File, Offset: r.Offset, Length: r.Length}
	if err := w.index.Add(&page, r.Text); err != nil || len(r.Anchors) == 0 {
		return err
	}
	return w.index.AddAnchors(r.Anchors)
}

func (w partWriter) Finish() error { return w.index.Finish(w.dst) }
func (w partWriter) Close() error  { return w.index.Close() }
