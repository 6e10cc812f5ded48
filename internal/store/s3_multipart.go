package store

import (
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
	// mayHaveOrphans says that a reply to begin was lost, so an upload may exist
	// whose id is not known.
	mayHaveOrphans bool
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
	ctx, cancel := cleanupContext(m.ctx)
	defer cancel()
	return m.call(m.ctx, func(api *s3.Client) error {
		out, err := api.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: &m.name, Key: &m.key, Metadata: m.metadata()})
		if err == nil {
			m.uploadID = out.UploadId
		} else if polite.IsTransient(m.translate(err)) {
			m.mayHaveOrphans = true
		}
		return err
	})
}

// add sends the next part, in the background if it can. It waits while too many
// are in flight.
func (m *multipart) add(send partSender) error {
	part := &types.CompletedPart{PartNumber: aws.Int32(int32(len(m.parts) + 1))}
	m.parts = append(m.parts, part)
	run := func() error {
		return m.call(m.sendCtx, func(api *s3.Client) (err error) {
			part.ETag, err = send(m.sendCtx, api, m.uploadID, part.PartNumber)
			return err
		})
	}
	if len(m.parts) > 1 {
		m.sending.Go(run)
		if m.sendCtx.Err() == nil {
			return nil
		}
		if err := m.sending.Wait(); err != nil {
			return err
		}
		return m.ctx.Err()
	}
	// Until the upload has a part, another writer may abort it as an orphan.
	err := errUploadGone
	for tries := 0; tries < 3 && errors.Is(err, errUploadGone); tries++ {
		err = m.begin()
		if err == nil {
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
	// After a conflict, the upload cannot be completed any more.
	onConflict := func(error) error { return errUploadGone }
	err := m.publish(m.ctx, ifAbsent, onConflict, func(api *s3.Client, ifNoneMatch *string) error {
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
	ctx, cancel := cleanupContext(m.ctx)
	defer cancel()
	if m.uploadID != nil {
		err = m.abort(ctx, m.uploadID)
	}
	if err == nil && m.mayHaveOrphans {
		err = m.abortOrphans(ctx)
	}
	if err != nil {
		m.host.Warn(fmt.Sprintf("%s: an unfinished multipart upload may be left: %v", Redact(m.url), err))
	}
	return err
}

// abortOrphans aborts the uploads to this key that have no parts.
func (m *multipart) abortOrphans(ctx context.Context) error {
	return m.eachUpload(ctx, m.key, func(key string, id *string) error {
		if key != m.key {
			return nil
		}
		listed, err := callAPI(ctx, m.s3Object, (*s3.Client).ListParts, &s3.ListPartsInput{Bucket: &m.name, Key: &key, UploadId: id, MaxParts: aws.Int32(1)})
		if errors.Is(err, errUploadGone) {
			return nil
		} else if err != nil || len(listed.Parts) > 0 {
			return err
		}
		return m.abort(ctx, id)
	})
}

func (o s3Object) abort(ctx context.Context, uploadID *string) error {
	_, err := callAPI(ctx, o, (*s3.Client).AbortMultipartUpload, &s3.AbortMultipartUploadInput{Bucket: &o.name, Key: &o.key, UploadId: uploadID})
	if errors.Is(err, errUploadGone) {
		return nil
	}
	return err
}

func (o s3Object) eachUpload(ctx context.Context, prefix string, visit func(key string, id *string) error) error {
	in := &s3.ListMultipartUploadsInput{Bucket: &o.name, Prefix: optional(prefix)}
	for {
		page, err := callAPI(ctx, o, (*s3.Client).ListMultipartUploads, in)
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
