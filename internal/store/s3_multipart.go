package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/warcmill/warcmill/internal/store/polite"
)

const maxParts = 10_000

// partSender makes one attempt at a part, and returns its ETag.
type partSender func(ctx context.Context, api *s3.Client, uploadID *string, number *int32) (*string, error)

// multipart is an upload in parts. Once closed it leaves an object or nothing.
type multipart struct {
	s3Write
	ctx context.Context

	sending  *errgroup.Group
	sendCtx  context.Context
	cancel   context.CancelFunc
	uploadID *string
	parts    []*types.CompletedPart
	// strays says that a reply was lost, which may have named another upload.
	strays bool
}

func newMultipart(ctx context.Context, w s3Write, inFlight int) *multipart {
	m := &multipart{s3Write: w, ctx: ctx}
	ctx, m.cancel = context.WithCancel(ctx)
	m.sending, m.sendCtx = errgroup.WithContext(ctx)
	m.sending.SetLimit(inFlight)
	return m
}

func (m *multipart) begin() error {
	// The reply is awaited even after cancellation, to learn what to abort.
	ctx, cancel := lingering(m.ctx)
	defer cancel()
	return m.call(m.ctx, func(api *s3.Client) error {
		out, err := api.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: &m.name, Key: &m.key, Metadata: m.metadata()})
		if err == nil {
			m.uploadID = out.UploadId
		} else if polite.IsTransient(m.translate(err)) {
			m.strays = true
		}
		return err
	})
}

// add sends the next part, in the background if it can, and calls sent once
// that has succeeded. It waits while too many are in flight.
func (m *multipart) add(send partSender, sent func()) error {
	part := &types.CompletedPart{PartNumber: aws.Int32(int32(len(m.parts) + 1))}
	m.parts = append(m.parts, part)
	run := func() error {
		err := m.call(m.sendCtx, func(api *s3.Client) (err error) {
			part.ETag, err = send(m.sendCtx, api, m.uploadID, part.PartNumber)
			return err
		})
		if err == nil {
			sent()
		}
		return err
	}
	if len(m.parts) > 1 {
		if m.sending.Go(run); m.sendCtx.Err() != nil {
			return cmp.Or(m.sending.Wait(), m.ctx.Err())
		}
		return nil
	}
	// Until it has a part, a rival may take the upload for a stray of its own.
	err := errUploadGone
	for tries := 0; tries < 3 && errors.Is(err, errUploadGone); tries++ {
		if err = m.begin(); err == nil {
			err = run()
		}
	}
	return err
}

func (m *multipart) complete(ifAbsent bool) error {
	if err := m.sending.Wait(); err != nil {
		return err
	}
	var all types.CompletedMultipartUpload
	for _, part := range m.parts {
		all.Parts = append(all.Parts, *part)
	}
	spent := func(error) error { return errUploadGone }
	err := m.publish(m.ctx, ifAbsent, spent, func(api *s3.Client, ifNoneMatch *string) error {
		_, err := api.CompleteMultipartUpload(polite.Slow(m.ctx), &s3.CompleteMultipartUploadInput{
			Bucket: &m.name, Key: &m.key, UploadId: m.uploadID, MultipartUpload: &all, IfNoneMatch: ifNoneMatch,
		})
		return err
	})
	if err == nil {
		m.uploadID = nil
	}
	return err
}

// close aborts what was not completed, even if the context has ended.
func (m *multipart) close() (err error) {
	m.cancel()
	_ = m.sending.Wait() // the parts are no longer wanted
	ctx, cancel := lingering(m.ctx)
	defer cancel()
	if m.uploadID != nil {
		err = m.abort(ctx, m.uploadID)
	}
	if err == nil && m.strays {
		err = m.abortStrays(ctx)
	}
	if err != nil {
		m.host.Warn(fmt.Sprintf("%s: an unfinished multipart upload may be left: %v", Redact(m.url), err))
	}
	return err
}

// abortStrays aborts the uploads to this key that have no parts.
func (m *multipart) abortStrays(ctx context.Context) error {
	return m.eachUpload(ctx, m.key, func(key string, id *string) error {
		if key != m.key {
			return nil
		}
		var listed *s3.ListPartsOutput
		err := m.call(ctx, func(api *s3.Client) (err error) {
			listed, err = api.ListParts(ctx, &s3.ListPartsInput{Bucket: &m.name, Key: &key, UploadId: id, MaxParts: aws.Int32(1)})
			return err
		})
		if errors.Is(err, errUploadGone) {
			return nil
		} else if err != nil || len(listed.Parts) > 0 {
			return err
		}
		return m.abort(ctx, id)
	})
}

func (o s3Object) abort(ctx context.Context, uploadID *string) error {
	err := o.call(ctx, func(api *s3.Client) error {
		_, err := api.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &o.name, Key: &o.key, UploadId: uploadID})
		return err
	})
	if errors.Is(err, errUploadGone) {
		return nil
	}
	return err
}

func (o s3Object) eachUpload(ctx context.Context, prefix string, visit func(key string, id *string) error) error {
	in := &s3.ListMultipartUploadsInput{Bucket: &o.name, Prefix: optional(prefix)}
	for {
		var page *s3.ListMultipartUploadsOutput
		err := o.call(ctx, func(api *s3.Client) (err error) {
			page, err = api.ListMultipartUploads(ctx, in)
			return err
		})
		if err != nil {
			return err
		}
		for _, upload := range page.Uploads {
			if err := visit(aws.ToString(upload.Key), upload.UploadId); err != nil {
				return err
			}
		}
		if !aws.ToBool(page.IsTruncated) || len(page.Uploads) == 0 {
			return nil
		}
		in.KeyMarker, in.UploadIdMarker = page.NextKeyMarker, page.NextUploadIdMarker
	}
}

// AbortUploads discards the unfinished S3 uploads below dir, as a killed process
// leaves them. Those still being written fail, so it is for a directory whose
// writers are done or no longer wanted. Elsewhere than in S3 it does nothing,
// and so it does for a Store that New did not return.
func AbortUploads(ctx context.Context, s Store, dir string) error {
	r, ok := s.(*router)
	if !ok || !IsS3(dir) {
		return nil
	}
	o, err := r.s3.locate(ctx, dir)
	if err == nil {
		prefix := o.prefix()
		if !o.onAWS() {
			prefix = "" // MinIO matches a whole key or everything
		}
		err = o.eachUpload(ctx, prefix, func(key string, id *string) error {
			if !strings.HasPrefix(key, o.prefix()) {
				return nil
			}
			return o.sibling(key).abort(ctx, id)
		})
	}
	return failure("abort the uploads to", dir, err)
}
