package store

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"slices"

	"github.com/warcmill/warcmill/internal/store/polite"
)

// remoteObject is a remote object, over HTTP or in S3.
type remoteObject struct {
	name string
	host *polite.Host
	// get makes one attempt at a GET with the given headers.
	get  func(context.Context, http.Header) (*http.Response, error)
	stat func(context.Context) (Info, error)
}

// download reads a range of one version of an object, over as many requests as
// it takes. It yields each byte once, or fails.
type download struct {
	remoteObject
	ctx   context.Context
	retry *polite.Retrier
	// info is set by the first reply, and every later one must match it.
	info *Info
	// end is -1 for the end of an object whose size is not known.
	start, pos, end int64

	body io.ReadCloser
	// at is the offset of the body's next byte, which lags behind pos when a
	// server sends more than it was asked for. bodyEnd is -1 if not stated.
	at, bodyEnd int64
	// unframed says that a cut in the body would look like its end, and
	// lastCut is where such a body last ended.
	unframed bool
	lastCut  int64
	// partial says that the body is a range, after which more may follow.
	partial     bool
	wrongRanges int
	// checksum covers start..pos. If the version is weak, a later request fetches
	// those bytes again, to check that they have not changed.
	checksum uint32
}

func newDownload(ctx context.Context, o remoteObject, info *Info, offset, end int64) *download {
	return &download{remoteObject: o, ctx: ctx, retry: o.host.Retrier(o.name), info: info, start: offset, pos: offset, end: end, lastCut: -1}
}

func (d *download) done() bool { return d.end >= 0 && d.pos >= d.end }

// connect gets a body to read from, unless the range turns out to be empty.
func (d *download) connect() error {
	for d.body == nil && !d.done() {
		if err := d.request(); err != nil {
			if err := d.retry.Wait(d.ctx, err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *download) request() error {
	from, header := d.pos, http.Header{}
	if d.info != nil {
		d.info.requireVersion(header)
		if d.info.hasWeakVersion() {
			from = d.start
		}
	}
	switch {
	case d.wrongRanges >= 3: // the server gets ranges wrong, so ask for the whole file
		from = 0
	case d.end >= 0 && (d.info == nil || d.end != d.info.Size):
		header.Set("Range", fmt.Sprintf("bytes=%d-%d", from, d.end-1))
	case from > 0:
		header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	resp, err := d.get(d.ctx, header)
	if err != nil {
		return d.interpretFailure(err)
	}
	if err := d.accept(resp, from); err != nil {
		_ = resp.Body.Close()
		return err
	}
	return nil
}

// interpretFailure returns nil if a request failed only because nothing is left to
// read, and ErrChanged if the failure shows that the object has changed.
func (d *download) interpretFailure(err error) error {
	pastEnd := polite.Status(err) == http.StatusRequestedRangeNotSatisfiable
	switch {
	case d.info == nil && pastEnd:
		info, statErr := d.stat(d.ctx)
		if statErr != nil {
			return statErr
		}
		if info.Size > d.pos {
			return polite.Transient(err)
		}
		d.info, d.end = &info, d.pos
		if info.Size >= 0 {
			d.end = info.Size
		}
		return nil
	case d.info == nil:
		return err
	case pastEnd && d.info.Size < 0 && (d.pos == d.start || !d.info.hasWeakVersion()):
		d.end = d.pos
		return nil
	case pastEnd, polite.Status(err) == http.StatusPreconditionFailed, errors.Is(err, fs.ErrNotExist):
		return ErrChanged
	}
	return err
}

// accept checks a reply against the request and against earlier replies.
func (d *download) accept(resp *http.Response, from int64) error {
	got, err := replyRange(resp)
	if polite.Status(err) != 0 {
		return err // a success without the file, such as 204, is not worth a retry
	}
	if err == nil && (got.start > from || resp.StatusCode == http.StatusPartialContent && got.end <= d.pos) {
		err = fmt.Errorf("asked for byte %d onwards and got bytes %d-%d", from, got.start, got.end-1)
	}
	if err != nil {
		d.wrongRanges++
		return polite.Transient(err)
	}
	info := replyInfo(d.name, resp.Header, got.size)
	if d.info == nil {
		d.info = &info
	} else if !d.info.matches(info) || info.Size >= 0 && info.Size < d.pos && d.pos > d.start {
		return ErrChanged
	}
	if info.Size >= 0 && (d.end < 0 || d.end > info.Size) {
		d.end = info.Size
	}
	if from-got.start > 16<<20 {
		d.host.Warn(fmt.Sprintf("%s: the server ignores ranges; reading past %d bytes", Redact(d.name), from-got.start))
	}
	d.body, d.at, d.bodyEnd = resp.Body, got.start, got.end
	d.partial = resp.StatusCode == http.StatusPartialContent
	d.unframed = got.end < 0 && !slices.Contains(resp.TransferEncoding, "chunked")
	return nil
}

func (d *download) Read(p []byte) (int, error) {
	for {
		if err := d.connect(); err != nil {
			return 0, err
		}
		if d.done() {
			d.disconnect()
			return 0, io.EOF
		}
		n, err := d.readBody(p)
		if err != nil && n == 0 {
			d.disconnect()
			if err = d.bodyEnded(err); err != nil {
				err = d.retry.Wait(d.ctx, fmt.Errorf("at byte %d: %w", d.pos, err))
			}
			if err != nil {
				return 0, err
			}
		}
		if n > 0 {
			d.retry.Progress()
			return n, nil
		}
	}
}

// readBody reads once. It returns no bytes while it is catching up with pos.
// An error that comes with bytes comes again from the next call.
func (d *download) readBody(p []byte) (int, error) {
	if d.at == d.bodyEnd {
		return 0, io.EOF
	}
	if d.at < d.pos {
		return 0, d.skipToPos()
	}
	for _, stop := range [...]int64{d.end, d.bodyEnd} {
		if stop >= 0 {
			p = p[:min(int64(len(p)), stop-d.pos)]
		}
	}
	n, err := d.body.Read(p)
	if d.info.hasWeakVersion() {
		d.checksum = crc32.Update(d.checksum, crc32.IEEETable, p[:n])
	}
	d.pos += int64(n)
	d.at = d.pos
	return n, err
}

// skipToPos passes over what the server sends before pos.
func (d *download) skipToPos() error {
	skipped, err := io.CopyN(io.Discard, d.body, max(d.start-d.at, 0))
	d.at += skipped
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	skipped, err = io.CopyN(sum, d.body, d.pos-d.at)
	d.at += skipped
	if err == nil && d.info.hasWeakVersion() && sum.Sum32() != d.checksum {
		return ErrChanged
	}
	return err
}

var errEndedEarly = polite.Transient(errors.New("the reply ended early"))

// bodyEnded returns nil if the body ended properly, at the end of the object or
// of the piece that the server chose to send.
func (d *download) bodyEnded(err error) error {
	switch {
	case err != io.EOF: //nolint:errorlint // a wrapped EOF is a fault
		return err
	case d.partial && d.at == d.bodyEnd:
		return nil
	case d.bodyEnd > d.at || d.info.Size >= 0:
		return errEndedEarly
	case d.unframed && d.lastCut != d.at:
		// The body may have been cut, so this is the end only if a second reply agrees.
		furthest := d.at > d.lastCut && d.at == d.pos
		d.lastCut = d.at
		if furthest {
			return nil
		}
		return errEndedEarly
	case d.at < d.pos && d.pos > d.start:
		return ErrChanged // it has shrunk
	}
	d.end = d.pos
	return nil
}

func (d *download) disconnect() {
	if d.body != nil {
		_ = d.body.Close()
		d.body = nil
	}
}
