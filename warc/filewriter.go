package warc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

// FileWriterOptions adjusts a FileWriter. The zero value suits most uses.
type FileWriterOptions struct {
	WriterOptions

	// MaxSize is the stored size at which a file takes no more records. Those
	// being compressed at that moment still go into it. The default is 10^9.
	MaxSize int64

	// Prefix starts the default file name, Prefix-Timestamp-00000.warc.gz.
	// The default is "archive".
	Prefix string

	// Name replaces the default naming. Serial numbers start at 0, and those
	// whose names are taken are skipped.
	Name func(serial int) string

	// Info holds the fields of the warcinfo record that starts each file.
	Info *Header

	// Finished is called with the path of each file once it has its final
	// name. Calls may overlap, and must not use the FileWriter.
	Finished func(path string)
}

// FileWriter writes records to a series of files in a directory. It is safe for
// concurrent use, and each caller's records are compressed on its own goroutine.
//
// A file's name ends in ".open" until the file is complete and synced, and no
// existing file is overwritten. If a write fails, as on a full disk, the file is
// cut back to its last whole record, and that and later calls return the error.
type FileWriter struct {
	dir      string
	opts     FileWriterOptions
	encoders sync.Pool

	// Every write read-locks writing, so that Close and Rotate can wait.
	writing sync.RWMutex

	mu      sync.Mutex
	current *openFile
	serial  int
	err     error
}

// NewFileWriter returns a FileWriter for dir, which it creates if necessary.
// The first file is created by the first write. opts may be nil.
func NewFileWriter(dir string, opts *FileWriterOptions) (*FileWriter, error) {
	w := &FileWriter{dir: dir}
	if opts != nil {
		w.opts = *opts
	}
	settings, err := newSettings(&w.opts.WriterOptions)
	if err != nil {
		return nil, err
	}
	w.encoders.New = func() any { return newEncoder(settings) }
	w.opts.MaxSize = cmp.Or(max(w.opts.MaxSize, 0), 1e9)
	if w.opts.Name == nil {
		w.opts.Name = w.defaultName
	}
	w.opts.Info = w.opts.Info.Clone()
	if w.opts.Info.Len() == 0 {
		w.opts.Info.Add("software", "warcmill")
		w.opts.Info.Add("format", "WARC File Format "+settings.Version[len(warcPrefix):])
	}
	if _, err := w.opts.Info.AppendText(nil); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *FileWriter) defaultName(serial int) string {
	extension := [...]string{Gzip: ".gz", Zstd: ".zst", Uncompressed: ""}[w.opts.Compression]
	return fmt.Sprintf("%s-%s-%05d.warc%s", cmp.Or(w.opts.Prefix, "archive"), time.Now().UTC().Format(compactDate), serial, extension)
}

// Write is Writer.Write for records that belong together, such as a request and
// its response. They go side by side into one file, or else none is written.
func (w *FileWriter) Write(drafts ...*Draft) ([]Written, error) {
	return w.write(len(drafts), func(e *encoder, i int, warcinfo string) (Written, error) { return e.draft(drafts[i], warcinfo) })
}

// Copy is Writer.Copy for records that belong together.
func (w *FileWriter) Copy(records ...*Record) ([]Written, error) {
	return w.write(len(records), func(e *encoder, i int, _ string) (Written, error) { return e.copy(records[i]) })
}

func (w *FileWriter) write(n int, encode func(e *encoder, i int, warcinfo string) (Written, error)) (written []Written, err error) {
	if n == 0 {
		return nil, nil
	}
	w.writing.RLock()
	defer w.writing.RUnlock()
	e := w.encoders.Get().(*encoder)
	defer w.encoders.Put(e)
	defer e.clear()

	// The file comes first, because its warcinfo id is in what gets compressed.
	file, err := w.acquire(e)
	if err != nil {
		return nil, err
	}
	defer func() {
		if releaseErr := w.release(file); err == nil {
			err = releaseErr
		}
	}()
	written = make([]Written, n)
	for i := range written {
		if written[i], err = encode(e, i, file.warcinfo); err != nil {
			return nil, err
		}
	}
	offset, err := file.append(e)
	if err != nil {
		return nil, w.fail(err)
	}
	for i := range written {
		written[i].File, written[i].Offset = file.path, offset
		offset += written[i].Length
	}
	return written, nil
}

// acquire returns the current file, which stays open until release.
func (w *FileWriter) acquire(e *encoder) (*openFile, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil && w.current == nil {
		w.current, w.err = w.create(e)
	}
	if w.err != nil {
		return nil, w.err
	}
	w.current.users++
	return w.current, nil
}

// release ends a use of file. A full file takes no new users, and the last one
// finishes it.
func (w *FileWriter) release(file *openFile) error {
	w.mu.Lock()
	if file == w.current && file.size.Load() >= w.opts.MaxSize {
		w.current = nil
	}
	file.users--
	last := file != w.current && file.users == 0
	w.mu.Unlock()
	if !last {
		return nil
	}
	return w.finish(file)
}

func (w *FileWriter) finish(file *openFile) error {
	if err := file.finish(); err != nil {
		return w.fail(err)
	}
	if w.opts.Finished != nil {
		w.opts.Finished(file.path)
	}
	return nil
}

// fail records err unless there was an earlier one, and returns whichever came
// first.
func (w *FileWriter) fail(err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = err
	}
	return w.err
}

// Sync waits for writes in progress, and makes all that is written durable.
func (w *FileWriter) Sync() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	if w.current != nil && w.err == nil {
		w.err = w.current.sync()
	}
	return w.err
}

// Rotate waits for writes in progress, and finishes the current file, if there
// is one. The next write starts another.
func (w *FileWriter) Rotate() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.rotate()
}

func (w *FileWriter) rotate() error {
	if file := w.current; file != nil {
		w.current = nil
		if err := w.finish(file); err != nil {
			return err
		}
	}
	return w.err
}

var errClosed = fmt.Errorf("write to a FileWriter: %w", os.ErrClosed)

// Close is Rotate for the last time. It can be called again.
func (w *FileWriter) Close() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	err := w.rotate()
	if err != nil && !errors.Is(err, errClosed) {
		return err // and w.err keeps it
	}
	w.err = errClosed
	return nil
}
