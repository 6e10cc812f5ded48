package crawl

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// storedCopy is the last response with a page's content, in this crawl or an earlier one.
type storedCopy struct {
	// place is relative to this crawl, so that the next one can find it too.
	place frontier.Place
	path  string
	// remote holds the record as it is stored, if its file is not here.
	remote             []byte
	header, httpHeader *warc.Header
	status             int
	truncated          bool
}

// findComparable returns the copy that a new answer may be a revisit of. Without one
// that can be read, the page is fetched in full.
func (c *crawler) findComparable(e *frontier.Entry) *storedCopy {
	old := c.findCopy(c.dir, e)
	if old == nil && c.previous != nil {
		c.previous.Lock()
		earlier, _ := c.previous.State.Entry(e.URL)
		c.previous.Unlock()
		old = c.findCopy(c.previous, &earlier)
	}
	if old == nil || old.status != http.StatusOK || old.truncated {
		return nil
	}
	return old
}

// findCopy returns nil if the entry of dir has no record, or none that can be read.
func (c *crawler) findCopy(dir *crawldir.Dir, e *frontier.Entry) *storedCopy {
	place := cmp.Or(e.Original, e.Record)
	if place.File == "" {
		return nil
	}
	old := &storedCopy{place: place, path: store.Abs(filepath.Join(dir.Path, filepath.FromSlash(place.File)))}
	relative, err := filepath.Rel(store.Abs(c.dir.Path), old.path)
	if err != nil {
		return nil
	}
	old.place.File = filepath.ToSlash(relative)
	old.remote = dir.RemoteRecord(place)
	_ = old.read(func(rec *warc.Record, resp *warc.Response) error {
		if rec.URL() == e.URL {
			old.header, old.httpHeader = rec.Header(), resp.Header()
			old.status, old.truncated = resp.Status(), resp.Truncated()
		}
		return nil
	})
	if old.header == nil {
		return nil
	}
	return old
}

func (old *storedCopy) read(do func(*warc.Record, *warc.Response) error) error {
	var src io.ReaderAt = bytes.NewReader(old.remote)
	var offset int64
	if old.remote == nil {
		file, err := crawldir.OpenFile(old.path)
		if err != nil {
			return err
		}
		defer file.Close()
		src, offset = file, old.place.Offset
	}
	rec, err := warc.ReadAt(src, offset)
	if err != nil {
		return fmt.Errorf("%s: %w", old.path, err)
	}
	resp, err := rec.Response()
	if err != nil {
		return fmt.Errorf("%s: %w", old.path, err)
	}
	return do(rec, resp)
}

func (old *storedCopy) content(buf *bytes.Buffer, limit int64) ([]byte, error) {
	buf.Reset()
	err := old.read(func(_ *warc.Record, resp *warc.Response) error {
		_, err := buf.ReadFrom(io.LimitReader(resp.Decoded(), limit))
		return err
	})
	return buf.Bytes(), err
}

func (old *storedCopy) page() pageContent {
	return pageContent{old.httpHeader, old.content, old.truncated}
}

// makeRevisit turns the response in g into a revisit if x shows that the page has not changed.
func (old *storedCopy) makeRevisit(x *wire.Exchange, g *crawldir.RecordGroup) bool {
	if x.Status != http.StatusNotModified && !old.hasPayloadOf(x) {
		return false
	}
	revisit := warc.NewRevisit(x.URL, x.Date, old.header, bytes.NewReader(x.Head))
	if x.Status == http.StatusNotModified {
		revisit.Header.Set("WARC-Profile", "http://netpreserve.org/warc/1.1/revisit/server-not-modified")
		revisit.Header.Del("WARC-Truncated")
	}
	for _, name := range [...]string{"WARC-Concurrent-To", "WARC-IP-Address"} {
		if value := g.Drafts[1].Header.Get(name); value != "" {
			revisit.Header.Add(name, value)
		}
	}
	g.Drafts[1] = revisit
	return true
}

func (old *storedCopy) hasPayloadOf(x *wire.Exchange) bool {
	if x.Status != http.StatusOK || x.Truncated != "" {
		return false
	}
	digest, _, err := fieldvalue.SHA1(x.Payload())
	return err == nil && digest == old.header.Get("WARC-Payload-Digest")
}
