package crawl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/crawl/discover"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/session"
	"github.com/warcmill/warcmill/internal/decode/lend"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// Hooks are a program's own code. Each may be nil. They are called without the lock and
// without a parse buffer, so a slow one holds up only its own host.
type Hooks struct {
	Prepare func(context.Context, *frontier.Entry) (http.Header, error)
	Visit   func(context.Context, *Visit) error
	Choose  func(context.Context, *Visit, []Link) error
	Observe func(context.Context, *Trace)
}

func (h *Hooks) takePages() bool { return h.Visit != nil || h.Choose != nil }

// Visit is a page that hooks are shown.
type Visit struct {
	Entry       *frontier.Entry
	Page        *page.Page
	IsUnchanged bool
	// isStored says that the page is about to be, and so is for Hooks.Visit.
	isStored bool
}

// Link is one that a hook may leave out. It may also set the Priority and the Data.
type Link struct {
	*frontier.Entry
	Text string
	Skip bool
}

// MaxData bounds an entry's Data, of which each URL has a copy.
const MaxData = 4 << 10

// hookError is the failure of a program's own code. It costs only the URL in hand.
type hookError struct {
	hook string
	err  error
	// stack is that of a panic.
	stack []byte
}

func (e *hookError) Error() string { return fmt.Sprintf("%s: %.500v", e.hook, e.err) }
func (e *hookError) Unwrap() error { return e.err }

func isOfHook(err error) bool {
	_, ok := errors.AsType[*hookError](err)
	return ok
}

func callHook(name string, hook func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &hookError{name, fmt.Errorf("panic: %v", cause), debug.Stack()}
		}
	}()
	if err := hook(); err != nil {
		return &hookError{hook: name, err: err}
	}
	return nil
}

func (c *crawler) warnOfHook(url string, failure *hookError) {
	if failure.stack == nil {
		c.observer.Warn(fmt.Errorf("%s: %w", url, failure))
	} else {
		c.observer.Warn(fmt.Errorf("%s: %w\n%s", url, failure, failure.stack))
	}
}

// failInHook fails a URL for the error of a hook, and returns any other error. After the
// end of ctx the URL stays queued, since that may be why the hook has failed.
func (c *crawler) failInHook(ctx context.Context, e frontier.Entry, err error) error {
	failure, ofHook := errors.AsType[*hookError](err)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !ofHook {
		return err
	}
	c.warnOfHook(e.URL, failure)
	return c.dir.Update(func() { c.fail(e, failure.Error(), false) })
}

func (c *crawler) addedHeaders(ctx context.Context, e *frontier.Entry) (added session.Added, err error) {
	if c.cfg.Hooks.Prepare == nil {
		return nil, nil
	}
	err = callHook("Prepare", func() error {
		headers, err := c.cfg.Hooks.Prepare(ctx, e)
		if err == nil {
			added, err = session.Add(headers)
		}
		return err
	})
	return added, err
}

// observe lets no failure of the hook change the crawl.
func (c *crawler) observe(ctx context.Context, t *Trace) {
	if c.cfg.Hooks.Observe == nil {
		return
	}
	err := callHook("Observe", func() error {
		c.cfg.Hooks.Observe(ctx, t)
		return nil
	})
	if failure, failed := errors.AsType[*hookError](err); failed {
		c.warnOfHook(t.URL, failure)
	}
}

// A pageSource makes a record that has its own memory, so that a hook may keep it.
type pageSource struct {
	size   int64
	record func() (*warc.Record, error)
}

// pageSource takes the header of the record that will be written.
func (a answer) pageSource(header *warc.Header) pageSource {
	if a.Status == http.StatusNotModified {
		return a.old.pageSource()
	}
	return pageSource{a.Size(), func() (*warc.Record, error) {
		var fields strings.Builder
		fields.WriteString("WARC-Type: response\r\nContent-Type: application/http; msgtype=response\r\n")
		for _, name := range [...]string{"WARC-Target-URI", "WARC-Date", "WARC-Record-ID", "WARC-IP-Address"} {
			if value := header.Get(name); value != "" {
				fields.WriteString(name + ": " + value + "\r\n")
			}
		}
		if a.Truncated != "" {
			fields.WriteString("WARC-Truncated: " + a.Truncated + "\r\n")
		}
		block := make([]byte, a.Size())
		_, err := io.ReadFull(a.Response(), block)
		return lend.NewRecord(fields.String(), block).(*warc.Record), err
	}}
}

func (old *storedCopy) pageSource() pageSource {
	return pageSource{old.place.Length, func() (kept *warc.Record, err error) {
		err = old.read(func(rec *warc.Record, _ *warc.Response) (err error) {
			kept, err = rec.Keep()
			return err
		})
		return kept, err
	}}
}

// showPage calls the hooks that take a page, and returns the findings that they leave. Meanwhile
// it lends the buffers to other workers, and it gives the caller others in their place.
func (c *crawler) showPage(ctx context.Context, b **parseBuffers, v *Visit, source pageSource) (*findings, error) {
	const largePage = 1 << 20
	found := (*b).findings
	found.found, found.skipped = slices.Clone(found.found), maps.Clone(found.skipped)
	links := found.linksToChoose()
	c.buffers <- *b
	defer func() { *b = <-c.buffers }()
	if source.size > largePage {
		c.largePages <- struct{}{}
		defer func() { <-c.largePages }()
	}
	rec, err := source.record()
	if err == nil {
		v.Page, err = page.FromRecord(rec, nil)
	}
	if err != nil {
		return nil, err
	}
	hooks := &c.cfg.Hooks
	if hooks.Visit != nil && v.isStored && v.Entry.Kind != discover.Sitemap {
		if err := callHook("Visit", func() error { return hooks.Visit(ctx, v) }); err != nil {
			return nil, err
		}
	}
	if len(links) == 0 {
		return &found, nil
	}
	return &found, callHook("Choose", func() error {
		if err := hooks.Choose(ctx, v, links); err != nil {
			return err
		}
		return found.takeChoice(links)
	})
}

// linksToChoose leaves out sitemaps, feeds and requisites, which have settings of their own.
func (f *findings) linksToChoose() (links []Link) {
	links = make([]Link, 0, len(f.texts))
	for i, text := range f.texts {
		if f.found[i].Kind == discover.Page {
			links = append(links, Link{Entry: &f.found[i], Text: text})
		}
	}
	return links
}

func (f *findings) takeChoice(links []Link) error {
	for _, link := range links {
		link.Priority = min(max(link.Priority, 0), frontier.MaxPriority)
		if len(link.Data) > MaxData {
			return fmt.Errorf("the Data of a link has %d bytes, and the limit is %d", len(link.Data), MaxData)
		}
		if link.Skip {
			link.URL = ""
			f.skipped["not chosen"]++
		}
	}
	f.found = slices.DeleteFunc(f.found, func(e frontier.Entry) bool { return e.URL == "" })
	return nil
}
