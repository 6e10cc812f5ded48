package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/unpack"
	"github.com/warcmill/warcmill/internal/watjson/source"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

// PageReader turns stored records into pages. It is for one goroutine.
type PageReader struct {
	// Pages reads from Records.
	Records *warc.Reader
	Pages   *page.Reader
	// Label gives a page the languages of its location, as if the crawler's
	// metadata record came after it.
	Label bool

	label   bytes.Buffer
	writers map[warc.Compression]*warc.Writer
}

// Page returns the page in s, or nil if its record is of another type.
func (r *PageReader) Page(ctx context.Context, s *Stored) (*page.Page, error) {
	// Here the header can speak for the payload, since the member has a
	// checksum. That saves inflating it twice.
	if s.err == nil && s.URL != "" && s.Length > 0 && s.packing() == unpack.Gzip {
		p, err := r.open(s, s.URL)
		if err == nil && p.Offset() == s.Offset && p.URL() == s.URL && (s.Digest == "" || s.Digest == strings.TrimPrefix(p.Digest(), "sha1:")) {
			return p, nil
		}
	}
	rec, err := s.Record(ctx, r.Records)
	if err != nil {
		return nil, err
	}
	p, err := r.open(s, rec.URL())
	if damage, ok := errors.AsType[*warc.DamageError](err); ok {
		return nil, &BadRecordError{s.Location, damage.Err}
	} else if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return p, err
}

func (r *PageReader) open(s *Stored, url string) (*page.Page, error) {
	if r.label.Reset(); r.Label && s.Languages != "" {
		r.writeLabel(s, url)
	}
	s.rewind(r.Records, r.label.Bytes())
	r.Pages.Reset(r.Records)
	return r.Pages.Next()
}

// writeLabel compresses the label like the record, so that the two read as one file.
func (r *PageReader) writeLabel(s *Stored, url string) {
	compression, _ := s.compression()
	if r.writers == nil {
		r.writers = map[warc.Compression]*warc.Writer{}
	}
	if r.writers[compression] == nil {
		options := warc.WriterOptions{Compression: compression, Digest: "none"}
		if compression != warc.Uncompressed {
			options.Level = 1
		}
		r.writers[compression] = warc.NewWriter(&r.label, &options)
	}
	var languages []string
	for code := range strings.SplitSeq(s.Languages, ",") {
		languages = append(languages, fmt.Sprintf(`{"code-iso-639-3":%q}`, strings.ToLower(strings.TrimSpace(code))))
	}
	fields := source.LabelField + `: {"languages":[` + strings.Join(languages, ",") + "]}\r\n"
	// Only a URL with a line break is refused, and its page goes without a label.
	_, _ = r.writers[compression].Write(warc.NewDraft(warc.TypeMetadata, url, time.Time{}, "application/warc-fields", strings.NewReader(fields)))
}
