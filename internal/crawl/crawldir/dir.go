// Package crawldir keeps the directory of a crawl: its WARC files, and a state
// that always agrees with them.
//
// The state is the authority. A checkpoint syncs the open file and then commits
// its length together with the fate of the URLs in it. Whatever lies beyond that
// length after a kill is cut off, and is fetched again.
package crawldir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/store/disk"
	"github.com/warcmill/warcmill/warc"
)

// Format is the version of the state's layout.
const Format = 1

// The names in a crawl's directory, beside its WARC files.
const (
	StateDir    = "_crawl"
	IndexFile   = "index.cdxj"
	OutcomeFile = "urls.jsonl"
)

// FixedOptions cannot change from one run of a crawl to the next.
type FixedOptions struct {
	// Command is "crawl" or "fill".
	Command string     `json:"command"`
	Scope   scope.Spec `json:"scope"`
	// Archive says, as flags, where fill looks and what it accepts.
	Archive string `json:"archive,omitempty"`
}

// Meta is what is known of a crawl as a whole.
type Meta struct {
	FixedOptions
	// Prefix starts the name of each WARC file, and of no other crawl's.
	Prefix string `json:"prefix"`
	// Files holds the length of each WARC file.
	Files map[string]int64 `json:"files"`
	// Skipped counts, by reason, the links that were not followed.
	Skipped map[string]int64 `json:"skipped"`
	// Ended says that the last run came to its end, and was not stopped.
	Ended bool `json:"ended"`
}

// Options adjust a Dir, and may differ from run to run.
type Options struct {
	Info     *warc.Header
	FileSize int64
	Level    int
}

// ErrMismatch is wrapped by the error for a directory that holds something else.
var ErrMismatch = errors.New("choose another directory")

// ErrNewer is wrapped by the error for a state that a later version wrote.
var ErrNewer = errors.New("use a newer warcmill")

// Dir is an open directory. It is safe for concurrent use, except that State and
// Meta are only for whoever holds the lock.
type Dir struct {
	sync.Mutex
	Path  string
	State *frontier.Store
	Meta  Meta

	files    *warc.FileWriter // nil in a view
	fileSize int64
	// writing is held for reading from a write until the state knows of it, and so
	// keeps a checkpoint from coming between the two.
	writing sync.RWMutex
	open    string // the name of the file that is not finished
	failure error
	rotated chan struct{} // tells the Uploader of a finished file
}

// IsCrawl reports whether path is the directory of a crawl.
func IsCrawl(path string) bool {
	_, err := os.Stat(filepath.Join(path, StateDir, "format"))
	return err == nil
}

// CheckFormat refuses a state that a later version wrote.
func CheckFormat(path string) error {
	text, err := os.ReadFile(filepath.Join(path, StateDir, "format"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not the directory of a crawl", path)
	} else if err != nil {
		return err
	}
	if format, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || format < 1 {
		return fmt.Errorf("%s: the format version %.20q is damaged", path, text)
	} else if format > Format {
		return fmt.Errorf("%s has format version %d, and this warcmill reads up to %d; %w", path, format, Format, ErrNewer)
	}
	return nil
}

// View opens a directory that no crawl is running in, to read its state.
func View(path string) (*Dir, error) { return load(path, frontier.View) }

func load(path string, open func(string) (*frontier.Store, error)) (*Dir, error) {
	if err := CheckFormat(path); err != nil {
		return nil, err
	}
	state, err := open(filepath.Join(path, StateDir, "db"))
	if err != nil {
		return nil, err
	}
	d := &Dir{Path: path, State: state, Meta: Meta{Files: map[string]int64{}, Skipped: map[string]int64{}}, rotated: make(chan struct{}, 1)}
	if text, ok := state.Get(frontier.Meta, "crawl"); ok {
		err = json.Unmarshal(text, &d.Meta)
	}
	if err != nil || state.Err() != nil {
		return nil, errors.Join(err, state.Close())
	}
	return d, nil
}

// Open begins a crawl in path, or repairs the one that is there.
func Open(path string, fixed FixedOptions, opts Options) (*Dir, error) {
	if !IsCrawl(path) {
		if err := create(path); err != nil {
			return nil, err
		}
	}
	d, err := load(path, frontier.Open)
	if isLocked(err) {
		return nil, fmt.Errorf("another crawl is running in %s", path)
	} else if err != nil {
		return nil, err
	}
	if err := d.start(fixed, opts); err != nil {
		return nil, errors.Join(err, d.State.Close())
	}
	return d, nil
}

func (d *Dir) start(fixed FixedOptions, opts Options) (err error) {
	if d.Meta.Prefix == "" {
		d.Meta.Prefix = fmt.Sprintf("%s-%s-%s", fixed.Command, time.Now().UTC().Format("20060102150405"), strings.ToLower(rand.Text()[:4]))
		d.Meta.FixedOptions = fixed
	}
	was := fixed.Scope.Difference(d.Meta.Scope)
	if fixed.Archive != d.Meta.Archive {
		was = d.Meta.Archive
	}
	if fixed.Command != d.Meta.Command {
		was = "warcmill " + d.Meta.Command
	}
	if was != "" {
		return fmt.Errorf("%s was begun with %s; repeat that, or %w", d.Path, was, ErrMismatch)
	}
	if err := d.repair(); err != nil {
		return err
	}
	prefix, first := d.Meta.Prefix, len(d.Meta.Files)
	d.fileSize, d.Meta.Ended = opts.FileSize, false
	d.files, err = warc.NewFileWriter(d.Path, &warc.FileWriterOptions{
		WriterOptions: warc.WriterOptions{Level: opts.Level, TempDir: d.TempDir()},
		MaxSize:       1 << 62, // only a checkpoint may finish a file
		Name:          func(serial int) string { return fmt.Sprintf("%s-%05d.warc.gz", prefix, first+serial) },
		Info:          opts.Info,
	})
	return err
}

// TempDir is for files that do not outlive the process.
func (d *Dir) TempDir() string { return filepath.Join(d.Path, StateDir) }

func create(path string) error {
	for _, name := range []string{IndexFile, OutcomeFile, "_run", "_manifest.json"} {
		if _, err := os.Lstat(filepath.Join(path, name)); err == nil {
			return fmt.Errorf("%s holds %s, which is not from a crawl that can go on; %w", path, name, ErrMismatch)
		}
	}
	if err := os.MkdirAll(filepath.Join(path, StateDir), 0o777); err != nil {
		return err
	}
	return Replace(filepath.Join(path, StateDir, "format"), fmt.Appendln(nil, Format))
}

// repair cuts the open file back to its last checkpoint, and finishes it.
func (d *Dir) repair() error {
	entries, err := os.ReadDir(d.Path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if name, open := strings.CutSuffix(entry.Name(), ".open"); open && strings.HasPrefix(name, d.Meta.Prefix) {
			if err := finishAt(filepath.Join(d.Path, name), d.Meta.Files[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

func finishAt(path string, length int64) error {
	if length == 0 {
		return os.Remove(path + ".open")
	}
	file, err := os.OpenFile(path+".open", os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err == nil && info.Size() < length {
		err = fmt.Errorf("%s has %d bytes, but %d were written to it", file.Name(), info.Size(), length)
	}
	if err == nil {
		err = file.Truncate(length)
	}
	if err == nil {
		err = disk.SyncFile(file)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Close drops what no checkpoint has kept.
func (d *Dir) Close() error { return d.State.Close() }
