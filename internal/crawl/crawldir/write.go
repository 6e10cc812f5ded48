package crawldir

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/warcmill/warcmill/cdxindex"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/output"
	"github.com/warcmill/warcmill/warc"
)

// maxPending bounds the changes that wait in memory for a checkpoint.
const maxPending = 4 << 20

// RecordGroup holds records that go side by side into a file. The last is the response.
type RecordGroup struct {
	// Drafts are new records. Without any, Copy is one from an archive.
	Drafts []*warc.Draft
	Copy   *warc.Record
	// Status and Header are the response's, for the index.
	Status int
	Header *warc.Header
}

// Write stores g, and calls note, with the lock held, to put it in the state.
// After a kill, either both have happened or neither has.
func (d *Dir) Write(g RecordGroup, note func(frontier.Place)) error {
	due, err := d.write(&g, note)
	if err != nil || !due {
		return err
	}
	return d.checkpoint(d.isDue, false)
}

func (d *Dir) write(g *RecordGroup, note func(frontier.Place)) (checkpointDue bool, err error) {
	d.writing.RLock()
	defer d.writing.RUnlock()
	var written []warc.Written
	if g.Copy != nil {
		written, err = d.files.Copy(g.Copy)
	} else {
		written, err = d.files.Write(g.Drafts...)
	}
	if err != nil {
		return false, err
	}
	response := written[len(written)-1]
	place := frontier.Place{File: filepath.Base(response.File), Offset: response.Offset, Length: response.Length}
	line := g.indexLine(response.Header, place)
	d.Lock()
	defer d.Unlock()
	d.open = place.File
	d.Meta.Files[d.open] = max(d.Meta.Files[d.open], place.Offset+place.Length)
	if d.remote != nil {
		d.remote.Index(line)
	} else {
		d.State.Set(frontier.Index, line, nil)
	}
	d.Meta.IndexBehind = true
	note(place)
	return d.isDue(), d.State.Err()
}

// indexLine returns the line that cdxindex.CaptureOf would give. That needs a
// Record, and reading a draft back would cost a decompression of each page.
func (g *RecordGroup) indexLine(h *warc.Header, place frontier.Place) string {
	line := cdxindex.Capture{
		URL: strings.Trim(h.Get("WARC-Target-URI"), "<>"), Status: g.Status,
		DetectedType: fieldvalue.MediaType(h.Get("WARC-Identified-Payload-Type")), Truncated: h.Get("WARC-Truncated"),
		Digest:   strings.TrimPrefix(h.Get("WARC-Payload-Digest"), fieldvalue.SHA1Label),
		Filename: place.File, Offset: place.Offset, Length: place.Length,
	}
	if g.Copy != nil { // Its digest may be missing, or spelled in another way.
		if read, err := cdxindex.CaptureOf(g.Copy); err == nil {
			line.Digest = read.Digest
		}
	}
	line.Key, _ = cdxindex.Key(line.URL) // Key fails only for a port that is no number.
	date := h.Get("WARC-Date")
	line.Timestamp = dateMarks.Replace(date[:min(len(date), len("2006-01-02T15:04:05"))])
	line.MediaType = cmp.Or(fieldvalue.MediaTypeAsSpelled(g.Header.Get("Content-Type")), "unk")
	if h.Get("WARC-Type") == string(warc.TypeRevisit) {
		line.MediaType = "warc/revisit"
	}
	if g.Status/100 == 3 {
		line.Redirect = g.Header.Get("Location")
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

// isDue is never true of a view, which takes no checkpoints.
func (d *Dir) isDue() bool { return d.files != nil && (d.isFull() || d.State.Pending() > maxPending) }

// EachEntry calls visit for every URL, with the lock held. It works in batches,
// between which a running crawl gets the lock and a checkpoint can free memory.
func (d *Dir) EachEntry(visit func(frontier.Entry)) error {
	var last string
	return d.inBatches(func(limit int) (visited int) {
		for e := range d.State.EntriesAfter(last) {
			visit(e)
			last = e.URL
			if visited++; visited == limit {
				break
			}
		}
		return visited
	})
}

// EachDue is EachEntry for the URLs that are due by a time, the earliest first.
func (d *Dir) EachDue(by time.Time, visit func(frontier.Entry)) error {
	var last frontier.Entry
	return d.inBatches(func(limit int) (visited int) {
		for e := range d.State.ByDue(last) {
			if e.Watch.Due.After(by) {
				break
			}
			visit(e)
			last = e
			visited++
			if visited == limit {
				break
			}
		}
		return visited
	})
}

// EntriesAfter returns the next batch of entries whose URLs sort after url, and none at the end.
func (d *Dir) EntriesAfter(url string) (entries []frontier.Entry, err error) {
	d.Lock()
	defer d.Unlock()
	for e := range d.State.EntriesAfter(url) {
		entries = append(entries, e)
		if len(entries) == batchSize {
			break
		}
	}
	return entries, d.State.Err()
}

const batchSize = 2000

// inBatches calls batch with the lock held, until it visits fewer keys than it may.
func (d *Dir) inBatches(batch func(limit int) (visited int)) (err error) {
	for visited := batchSize; visited == batchSize && err == nil; {
		err = d.Update(func() { visited = batch(batchSize) })
	}
	return err
}

// Checkpoint makes all that has happened durable. A crawl takes one before its
// first Write, so that a later run knows which files are its own.
func (d *Dir) Checkpoint() error {
	if err := d.checkpoint(nil, false); err != nil {
		return err
	}
	return d.writeInventory()
}

func (d *Dir) checkpoint(wanted func() bool, last bool) error {
	d.writing.Lock()
	defer d.writing.Unlock()
	d.Lock()
	defer d.Unlock()
	if d.failure == nil && (wanted == nil || wanted()) {
		d.failure = d.commit(last)
		if d.failure == nil {
			d.committed = d.listFiles()
		}
	}
	return d.failure
}

// commit also finishes the open file, if that is full or the last.
func (d *Dir) commit(last bool) error {
	if err := d.files.Sync(); err != nil {
		return err
	}
	if err := d.sumOpenFile(); err != nil {
		return err
	}
	d.Meta.URLs, d.Meta.Statuses = new(d.State.Totals()), d.State.Statuses()
	text, _ := json.Marshal(&d.Meta) // strings and integers always encode
	d.State.Set(frontier.Meta, "crawl", text)
	if err := d.State.Commit(); err != nil || d.open == "" || !last && !d.isFull() {
		return err
	}
	if err := d.files.Rotate(); err != nil {
		return err
	}
	d.markWhole(d.open)
	d.open = ""
	select {
	case d.rotated <- struct{}{}:
	default:
	}
	return nil
}

// Finish takes a checkpoint, gives the open file its name, and writes the index.
// ended says that the run was not cut short.
func (d *Dir) Finish(ended bool) error {
	if err := d.checkpoint(nil, true); err != nil {
		return err
	}
	var size int64
	err := d.Publish(IndexFile, func(w io.Writer) error {
		for line := range d.State.Scan(frontier.Index) {
			if _, err := w.Write(line); err != nil {
				return err
			}
			size += int64(len(line))
		}
		return nil
	})
	if err != nil {
		return err
	}
	// A crawl is not complete before its index is.
	d.Lock()
	d.Meta.Ended, d.Meta.IndexSize = ended, size
	d.Meta.IndexBehind = false
	d.Unlock()
	return d.Checkpoint()
}

// Publish replaces a file of the directory with what write makes under the lock.
func (d *Dir) Publish(name string, write func(io.Writer) error) error {
	d.Lock()
	defer d.Unlock()
	target := output.Target{Name: filepath.Join(d.Path, name), Overwrite: true}
	return target.Create(context.Background(), local, func(file io.Writer) error {
		w := bufio.NewWriterSize(file, 256<<10)
		if err := write(w); err != nil {
			return err
		}
		if err := d.State.Err(); err != nil {
			return err
		}
		return w.Flush()
	})
}

var local = store.New(store.Options{})

// Replace writes a small local file whole and durably.
func Replace(path string, data []byte) error {
	return store.Replace(context.Background(), local, path, data)
}
