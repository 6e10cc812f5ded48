package store

import (
	"context"
	"errors"
	"io"
	"iter"
	"net/http"

	"github.com/warcmill/warcmill/internal/store/polite"
)

// web is the backend for http:// and https:// URLs.
type web struct {
	unsupported // for writing
	client      *polite.Client
}

func (w web) object(name string) (remoteObject, error) {
	host, err := w.client.Host(name)
	o := remoteObject{name: name, host: host}
	o.get = func(ctx context.Context, header http.Header) (*http.Response, error) {
		return host.Request(ctx, http.MethodGet, name, header)
	}
	o.stat = func(ctx context.Context) (info Info, err error) {
		err = host.Retry(ctx, name, func() error {
			info, err = webStat(ctx, host, name)
			return err
		})
		return info, err
	}
	return o, err
}

func (w web) Open(ctx context.Context, name string, offset, length int64) (Reader, error) {
	o, err := w.object(name)
	if err != nil {
		return nil, err
	}
	return openRemote(ctx, o, offset, length)
}

func (w web) Stat(ctx context.Context, name string) (Info, error) {
	o, err := w.object(name)
	if err != nil {
		return Info{}, err
	}
	return o.stat(ctx)
}

// webStat asks for the first byte where HEAD will not do: a signature covers
// the method, and some servers know only GET.
func webStat(ctx context.Context, host *polite.Host, name string) (Info, error) {
	if !polite.HasSecret(name) {
		resp, err := host.Request(ctx, http.MethodHead, name, nil)
		if err == nil {
			defer resp.Body.Close()
			return replyInfo(name, resp.Header, resp.ContentLength), nil
		}
		if !refusesHEAD(err) {
			return Info{}, err
		}
	}
	resp, err := host.Request(ctx, http.MethodGet, name, firstByte()) //nolint:bodyclose // closeShort does
	if e, ok := errors.AsType[*polite.StatusError](err); ok && e.Status == http.StatusRequestedRangeNotSatisfiable {
		return replyInfo(name, e.Header, 0), nil
	} else if err != nil {
		return Info{}, err
	}
	defer closeShort(resp.Body)
	got, err := replyRange(resp)
	return replyInfo(name, resp.Header, got.size), err
}

func refusesHEAD(err error) bool {
	e, ok := errors.AsType[*polite.StatusError](err)
	return ok && (e.Status == http.StatusMethodNotAllowed || e.Status == http.StatusNotImplemented ||
		e.Status == http.StatusForbidden && e.Redirected)
}

func firstByte() http.Header { return http.Header{"Range": {"bytes=0-0"}} }

// closeShort reads a one-byte body to its end, so that the connection is kept.
func closeShort(body io.ReadCloser) {
	_, _ = io.CopyN(io.Discard, body, 2)
	_ = body.Close()
}

type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }
func (unsupportedError) Unwrap() error   { return errors.ErrUnsupported }

const (
	errNoListing = unsupportedError("a web server cannot be listed; name the files, or a listing of them")
	errReadOnly  = unsupportedError("a web server cannot be written to; use a path or s3://")
)

func (web) List(ctx context.Context, dir string) iter.Seq2[Info, error] {
	return unsupported{errNoListing}.List(ctx, dir)
}
