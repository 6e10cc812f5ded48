package crawldir

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/warc"
)

// maxPending bounds the changes that wait in memory for a checkpoint.
const maxPending = 4 << 20

// Capture is records that go side by side into a file. The last is the response.
type Capture struct {
	// Drafts are new records. Without any, Copy is one from an archive.
	Drafts []*warc.Draft
	Copy   *warc.Record
	// Status and Header are the response's, for the index.
	Status int
	Header *warc.Header
}

// Write stores c, and calls note, with the lock held, to put it in the state.
// After a kill, either both have happened or neither has.
func (d *Dir) Write(c Capture, note func(frontier.Place)) error {
	d.gate.RLock()
	written, err := d.write(&c)
	if err != nil {
		d.gate.RUnlock()
		return err
	}
	place := frontier.Place{File: filepath.Base(written.File), Offset: written.Offset, Length: written.Length}
	line := c.indexLine(written.Header, place)
	return d.Update(func() {
		defer d.gate.RUnlock()
		d.open = place.File
		d.Meta.Files[d.open] = max(d.Meta.Files[d.open], place.Offset+place.Length)
		d.State.Set(frontier.Index, line, nil)
		note(place)
	})
}

func (d *Dir) write(c *Capture) (last warc.Written, err error) {
	var written []warc.Written
	if c.Copy != nil {
		written, err = d.files.Copy(c.Copy)
	} else {
		written, err = d.files.Write(c.Drafts...)
	}
	if err != nil {
		return last, err
	}
	return written[len(written)-1], nil
}

// indexLine is what cdxindex.CaptureOf gives, without reading the record back.
func (c *Capture) indexLine(h *warc.Header, place frontier.Place) string {
	line := cdxindex.Capture{
		URL: strings.Trim(h.Get("WARC-Target-URI"), "<>"), Status: c.Status,
		DetectedType: h.Get("WARC-Identified-Payload-Type"), Truncated: h.Get("WARC-Truncated"),
		Digest:   strings.TrimPrefix(h.Get("WARC-Payload-Digest"), fieldvalue.SHA1Label),
		Filename: place.File, Offset: place.Offset, Length: place.Length,
	}
	if c.Copy != nil { // its digest may be missing, or spelled in another way
		if read, err := cdxindex.CaptureOf(c.Copy); err == nil {
			line.Digest = read.Digest
		}
	}
	line.Key, _ = cdxindex.Key(line.URL) // its port is a number
	date := h.Get("WARC-Date")
	line.Timestamp = dateMarks.Replace(date[:min(len(date), len("2006-01-02T15:04:05"))])
	line.MediaType = cmp.Or(fieldvalue.MediaTypeAsSpelled(c.Header.Get("Content-Type")), "unk")
	if h.Get("WARC-Type") == string(warc.TypeRevisit) {
		line.MediaType = "warc/revisit"
	}
	if c.Status/100 == 3 {
		line.Redirect = c.Header.Get("Location")
	}
	return string(line.AppendCDXJ(make([]byte, 0, 512)))
}

var dateMarks = strings.NewReplacer("-", "", "T", "", ":", "")

// Update calls change with the lock held, and then takes a checkpoint if the
// open file is full or many changes wait.
func (d *Dir) Update(change func()) error {
	d.Lock()
	change()
	due, err := d.isDue(), d.State.Err()
	d.Unlock()
	if err != nil || !due {
		return err
	}
	return d.checkpoint(d.isDue, false)
}

func (d *Dir) isFull() bool { return d.Meta.Files[d.open] >= d.fileSize }
func (d *Dir) isDue() bool  { return d.isFull() || d.State.Pending() > maxPending }

// Checkpoint makes all that has happened durable. A crawl takes one before its
// first Write, so that a later run knows which files are its own.
func (d *Dir) Checkpoint() error { return d.checkpoint(nil, false) }

func (d *Dir) checkpoint(wanted func() bool, last bool) error {
	d.gate.Lock()
	defer d.gate.Unlock()
	d.Lock()
	defer d.Unlock()
	if d.failure != nil || wanted != nil && !wanted() {
		return d.failure
	}
	if d.failure = d.files.Sync(); d.failure != nil {
		return d.failure
	}
	text, _ := json.Marshal(&d.Meta) // strings and integers always encode
	d.State.Set(frontier.Meta, "crawl", text)
	if d.failure = d.State.Commit(); d.failure != nil || d.open == "" || !last && !d.isFull() {
		return d.failure
	}
	if d.failure = d.files.Rotate(); d.failure == nil {
		d.open = ""
		select {
		case d.finished <- struct{}{}:
		default:
		}
	}
	return d.failure
}

// Finish takes a checkpoint, gives the open file its name, and writes the index.
// ended says that the run was not cut short.
func (d *Dir) Finish(ended bool) error {
	d.Lock()
	d.Meta.Ended = ended
	d.Unlock()
	if err := d.checkpoint(nil, true); err != nil {
		return err
	}
	return d.Publish(IndexFile, func(w io.Writer) error {
		for line := range d.State.Scan(frontier.Index) {
			if _, err := w.Write(line); err != nil {
				return err
			}
		}
		return nil
	})
}

// Publish replaces a file of the directory with what write makes under the lock.
func (d *Dir) Publish(name string, write func(io.Writer) error) error {
	d.Lock()
	defer d.Unlock()
	file, err := local.Create(context.Background(), filepath.Join(d.Path, name))
	if err != nil {
		return err
	}
	defer file.Close()
	w := bufio.NewWriterSize(file, 256<<10)
	if err := cmp.Or(write(w), d.State.Err(), w.Flush()); err != nil {
		return err
	}
	return file.Replace()
}

var local = store.New(store.Options{})

// Replace writes a small local file whole and durably.
func Replace(path string, data []byte) error {
	return store.Replace(context.Background(), local, path, data)
}

// isLocked knows how Pebble fails to lock its directory.
func isLocked(err error) bool {
	_, ofFile := errors.AsType[*fs.PathError](err)
	return !ofFile && (errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EACCES))
}
