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
	"github.com/warcmill/warcmill/warc"
)

// earlier is the last whole copy of a page in an earlier crawl.
type earlier struct {
	// place is relative to this crawl, so that the next one can find it too.
	place  frontier.Place
	path   string
	header *warc.Header
}

// earlier finds the copy of req's page and makes req conditional. Without one
// that can be read, the page is fetched in full.
func (c *Crawler) earlier(req *wire.Request) *earlier {
	if c.previous == nil {
		return nil
	}
	c.previous.Lock()
	e, _ := c.previous.State.Entry(req.URL)
	c.previous.Unlock()
	old := &earlier{place: cmp.Or(e.Original, e.Record)}
	if old.place.File == "" {
		return nil
	}
	from, err1 := filepath.Abs(c.Dir.Path)
	path, err2 := filepath.Abs(filepath.Join(c.previous.Path, filepath.FromSlash(old.place.File)))
	relative, err3 := filepath.Rel(from, path)
	old.path, old.place.File = path, filepath.ToSlash(relative)
	if cmp.Or(err1, err2, err3) != nil {
		return nil
	}
	_ = old.use(func(rec *warc.Record, resp *warc.Response) error {
		if resp.Status() == http.StatusOK && rec.URL() == req.URL && !resp.Truncated() {
			old.header = rec.Header()
			req.ETag, req.LastModified = resp.Header().Get("ETag"), resp.Header().Get("Last-Modified")
		}
		return nil
	})
	if old.header == nil {
		return nil
	}
	return old
}

func (old *earlier) use(do func(*warc.Record, *warc.Response) error) error {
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

// source stands in for the body that a 304 lacks, so that its links are followed.
func (old *earlier) source() (page source, err error) {
	page.content = func(buf *bytes.Buffer, limit int64) ([]byte, error) {
		buf.Reset()
		err := old.use(func(_ *warc.Record, resp *warc.Response) error {
			_, err := buf.ReadFrom(io.LimitReader(resp.Decoded(), limit))
			return err
		})
		return buf.Bytes(), err
	}
	err = old.use(func(_ *warc.Record, resp *warc.Response) error {
		page.header = resp.Header()
		return nil
	})
	return page, err
}

// makeRevisit turns c into a revisit if x shows that the page has not changed.
func (old *earlier) makeRevisit(x *wire.Exchange, c *crawldir.Capture) bool {
	if x.Status != http.StatusNotModified && !old.hasPayloadOf(x) {
		return false
	}
	revisit := warc.NewRevisit(x.URL, x.Date, old.header, bytes.NewReader(x.Head))
	if x.Status == http.StatusNotModified {
		revisit.Header.Set("WARC-Profile", "http://netpreserve.org/warc/1.1/revisit/server-not-modified")
		revisit.Header.Del("WARC-Truncated")
	}
	for _, name := range [...]string{"WARC-Concurrent-To", "WARC-IP-Address"} {
		revisit.Header.Add(name, c.Drafts[1].Header.Get(name))
	}
	c.Drafts[1] = revisit
	return true
}

func (old *earlier) hasPayloadOf(x *wire.Exchange) bool {
	if x.Status != http.StatusOK || x.Truncated != "" {
		return false
	}
	digest, _, err := fieldvalue.SHA1(x.Payload())
	return err == nil && digest == old.header.Get("WARC-Payload-Digest")
}
