package serve

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

const apiPrefix = "/api"

// A route answers a call.
type route func(context.Context, *call) *reply

func (s *server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, answer := range map[string]route{
		"/{$}":               s.start,
		"/dirs":              viewing("dirs", s.listDirs),
		"/dirs/{dir}":        s.enter,
		"/dirs/{dir}/{$}":    s.enter,
		"/dirs/{dir}/search": viewing("search", s.search, ofIndex),
		"/dirs/{dir}/pages":  viewing("pages", s.listPages, ofCrawl),
		"/dirs/{dir}/page":   viewing("page", s.showPage, ofIndex, ofCrawl),
		"/dirs/{dir}/html":   s.showHTML,
		"/dirs/{dir}/rows":   viewing("rows", listRows, ofRun),
		"/dirs/{dir}/row":    viewing("row", showRow, ofRun),
		"/dirs/{dir}/report": viewing("report", showReport),
		"/":                  noRoute,
	} {
		mux.Handle(pattern, s.answering(answer))
		mux.Handle(apiPrefix+pattern, s.answering(answer))
	}
	addAssets(mux)
	return s.guard(mux)
}

func noRoute(_ context.Context, c *call) *reply {
	return c.fail(notFound("There is no such page", "Nothing is served at this address.").withWayOut("See all directories", "/dirs"))
}

// answering sends a reply after its turn has ended, so that a slow reader holds up nobody.
func (s *server) answering(answer route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := newCall(r, s.dirs)
		if name := r.PathValue("dir"); name != "" {
			at := slices.IndexFunc(s.dirs, func(d *directory) bool { return d.name == name })
			if at < 0 {
				c.fail(notFound("There is no such directory", "None is served as %q.", name).withWayOut("See all directories", "/dirs")).send(w)
				return
			}
			c.dir = s.dirs[at]
		}
		// A filter that cannot be parsed must not count as absent.
		if _, err := url.ParseQuery(r.URL.RawQuery); err != nil {
			c.fail(badParameter("", "That address is malformed", err)).send(w)
			return
		}
		s.inTurn(r.Context(), c, answer).send(w)
	}
}

func (s *server) inTurn(ctx context.Context, c *call, answer route) *reply {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-time.After(queueTimeout):
		return c.fail(newProblem(http.StatusServiceUnavailable, "busy", "The server is busy", "Other requests take all its time. Try again in a moment."))
	case <-ctx.Done():
		return c.fail(ctx.Err())
	}
	ctx, cancel := context.WithTimeout(ctx, workTimeout)
	defer cancel()
	return answer(ctx, c)
}

// viewing makes a route of a template and the function that finds its data. That may return
// a view along with a problem, so that a page can show its form. Without kinds, any will do.
func viewing[V any](template string, find func(context.Context, *call) (*V, error), kinds ...kind) route {
	return func(ctx context.Context, c *call) *reply {
		view, err := attempt(ctx, c, find, kinds...)
		return render(c, template, view, err)
	}
}

// attempt tries once more if the result was replaced meanwhile.
func attempt[V any](ctx context.Context, c *call, find func(context.Context, *call) (*V, error), kinds ...kind) (view *V, err error) {
	for range 2 {
		if err := c.requireKind(ctx, kinds); err != nil {
			return nil, err
		}
		view, err = find(ctx, c)
		if !isOutdated(err) {
			break
		}
		// Whoever has closed the result has looked at the directory already.
		if !errors.Is(err, fs.ErrClosed) {
			c.dir.forget()
		}
	}
	return view, err
}

func isOutdated(err error) bool {
	return errors.Is(err, fs.ErrClosed) || errors.Is(err, rowset.ErrPartChanged) || errors.Is(err, store.ErrChanged)
}
