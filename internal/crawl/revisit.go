package crawl

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/wire"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// previousCopy is the last whole copy of a page in an earlier crawl.
type previousCopy struct {
	// place is relative to this crawl, so that the next one can find it too.
	place              frontier.Place
	path               string
	header, httpHeader *warc.Header
}

// findPrevious finds the copy of req's page and makes req conditional. Without one
// that can be read, the page is fetched in full.
func (c *crawler) findPrevious(req *wire.Request) *previousCopy {
	if c.previous == nil {
		return nil
	}
	c.previous.Lock()
	e, _ := c.previous.State.Entry(req.URL)
	c.previous.Unlock()
	old := &previousCopy{place: cmp.Or(e.Original, e.Record)}
	if old.place.File == "" {
		return nil
	}
	old.path = store.Abs(filepath.Join(c.previous.Path, filepath.FromSlash(old.place.File)))
	relative, err := filepath.Rel(store.Abs(c.dir.Path), old.path)
	if err != nil {
		return nil
	}
	old.place.File = filepath.ToSlash(relative)
	_ = old.read(func(rec *warc.Record, resp *warc.Response) error {
		if resp.Status() == http.StatusOK && rec.URL() == req.URL && !resp.Truncated() {
			old.header, old.httpHeader = rec.Header(), resp.Header()
			req.ETag, req.LastModified = resp.Header().Get("ETag"), resp.Header().Get("Last-Modified")
		}
		return nil
	})
	if old.header == nil {
		return nil
	}
	return old
}

func (old *previousCopy) read(do func(*warc.Record, *warc.Response) error) error {
	file, err := os.Open(old.path)
	if err != nil {
		return err
	}
	defer file.Close()
	rec, err := warc.ReadAt(file, old.place.Offset)
	if err != nil {
		return fmt.Errorf("%s: %w", old.path, err)
	}
	resp, err := rec.Response()
	if err != nil {
		return fmt.Errorf("%s: %w", old.path, err)
	}
	return do(rec, resp)
}

func (old *previousCopy) content(buf *bytes.Buffer, limit int64) ([]byte, error) {
	buf.Reset()
	err := old.read(func(_ *warc.Record, resp *warc.Response) error {
		_, err := buf.ReadFrom(io.LimitReader(resp.Decoded(), limit))
		return err
	})
	return buf.Bytes(), err
}

// makeRevisit turns the response in g into a revisit if x shows that the page has not changed.
func (old *previousCopy) makeRevisit(x *wire.Exchange, g *crawldir.RecordGroup) bool {
	if x.Status != http.StatusNotModified && !old.hasPayloadOf(x) {
		return false
	}
	revisit := warc.NewRevisit(x.URL, x.Date, old.header, bytes.NewReader(x.Head))
	if x.Status == http.StatusNotModified {
		revisit.Header.Set("WARC-Profile", "http://netpreserve.org/warc/1.1/revisit/server-not-modified")
		revisit.Header.Del("WARC-Truncated")
	}
	for _, name := range [...]string{"WARC-Concurrent-To", "WARC-IP-Address"} {
		revisit.Header.Add(name, g.Drafts[1].Header.Get(name))
	}
	g.Drafts[1] = revisit
	return true
}

func (old *previousCopy) hasPayloadOf(x *wire.Exchange) bool {
	if x.Status != http.StatusOK || x.Truncated != "" {
		return false
	}
	digest, _, err := fieldvalue.SHA1(x.Payload())
	return err == nil && digest == old.header.Get("WARC-Payload-Digest")
}
