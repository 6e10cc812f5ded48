package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/warcmill/warcmill/internal/filter"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// ListingName is the file in a Download's Dir that says what each payload is.
const ListingName = "_files.jsonl"

// maxPayload bounds what a compressed HTTP body may grow to.
const maxPayload = 1 << 30

// listed is a line of the listing.
type listed struct {
	// Path is nil for a revisit, whose payload is in another record.
	Path      *string   `json:"path"`
	URL       string    `json:"url"`
	Date      time.Time `json:"date"`
	Type      warc.Type `json:"type"`
	Status    int       `json:"status,omitempty"`
	MediaType string    `json:"mime"`
	Size      int64     `json:"size"`
	Truncated bool      `json:"truncated"`
	File      string    `json:"file"`
	Offset    int64     `json:"offset"`
	Length    int64     `json:"length"`
}

// savePayload writes the file, and makes its line of the listing the outcome.
func (s *saver) savePayload(ctx context.Context, stored *Stored, rec *warc.Record, o *outcome) (err error) {
	capture := filter.OfRecord(rec)
	row := listed{
		URL: rec.URL(), Date: rec.Date(), Type: rec.Type(), Status: capture.Status(), MediaType: capture.MediaType(),
		File: stored.Label(), Offset: stored.Offset, Length: stored.Length,
	}
	if rec.Type() != warc.TypeRevisit {
		path := payloadPath(o.number, row.URL, cmp.Or(rec.Header().Get("WARC-Identified-Payload-Type"), row.MediaType))
		body, truncated := rec.Block, func() bool { return rec.Header().Get("WARC-Truncated") != "" }
		if resp, err := rec.Response(); err == nil {
			body, truncated = resp.Decoded, resp.Truncated
		}
		if row.Size, err = s.writeFile(ctx, store.Join(s.Dir, path), body()); errors.Is(err, warc.ErrTooLarge) {
			return &BadRecordError{stored.Location, err}
		} else if err != nil {
			return err
		}
		row.Path, row.Truncated = &path, truncated()
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(row); err != nil {
		return fmt.Errorf("listing %q: %w", row.URL, err)
	}
	o.data, o.size = &line, int64(line.Len())
	return nil
}

func (s *saver) writeFile(ctx context.Context, name string, body io.Reader) (size int64, err error) {
	w, err := s.Store.Create(ctx, name)
	if err != nil {
		return 0, err
	}
	defer w.Close()
	if size, err = io.Copy(w, body); err != nil {
		return 0, err
	}
	return size, w.Replace()
}
