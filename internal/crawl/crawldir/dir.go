// Package crawldir keeps the directory of a crawl: its WARC files, and a state
// that always agrees with them.
//
// The state is the authority. A checkpoint syncs the open file and then commits
// its length together with the fate of the URLs in it. Whatever lies beyond that
// length after a kill is cut off, and is fetched again. Any other difference between
// the files and the state is damage, and is found before anything is changed.
package crawldir

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/scope"
	"github.com/warcmill/warcmill/internal/input/inventory"
	"github.com/warcmill/warcmill/internal/store/disk"
	"github.com/warcmill/warcmill/warc"
)

// Format is the version of the state's layout. A state of format 1 is a valid one of
// format 2, which has more kinds of entries, queues and tables.
const Format = 2

// The names in a crawl's directory, beside its WARC files.
const (
	StateDir    = "_crawl"
	IndexFile   = inventory.IndexFile
	OutcomeFile = inventory.OutcomeFile
)

// FixedOptions cannot change from one run of a crawl to the next.
type FixedOptions struct {
	// Command is "crawl" or "fill".
	Command string `json:"command"`
	// Archive says, as flags, where fill looks and what it accepts.
	Archive string `json:"archive,omitempty"`
}

// Meta is what is known of a crawl as a whole.
type Meta struct {
	FixedOptions
	// Scope is what the queues agree with, unless Steering says that a change to it was
	// not finished. A crawl that has not begun has the zero value.
	Scope    scope.Spec `json:"scope"`
	Steering bool       `json:"steering,omitempty"`
	// KeepsNoindex says that no page is left out for saying noindex.
	KeepsNoindex bool `json:"keeps_noindex,omitempty"`
	// Refresh is the shortest interval, from which each URL's due time follows. It is 0
	// while some may lack theirs.
	Refresh time.Duration `json:"refresh,omitempty"`
	// Prefix starts the name of each WARC file, and of no other crawl's.
	Prefix string `json:"prefix"`
	// Files holds the length of each WARC file.
	Files map[string]int64 `json:"files"`
	// Skipped counts, by reason, the links that were not followed.
	Skipped map[string]int64 `json:"skipped"`
	// Ended says that the last run came to its end, and was not stopped.
	Ended bool `json:"ended"`
	// URLs and Statuses are the state's totals at the last checkpoint. The first
	// release wrote neither.
	URLs     *frontier.Counts `json:"urls,omitempty"`
	Statuses map[int]int64    `json:"statuses,omitempty"`
	// IndexSize is that of the index which the last run wrote.
	IndexSize int64 `json:"index_size,omitempty"`
	// IndexBehind says that records were stored after the index was written.
	IndexBehind bool `json:"index_behind,omitempty"`
	// Forgetting says that the state may still hold records of lost files.
	Forgetting bool `json:"forgetting,omitempty"`
}

// Options adjust a Dir, and may differ from run to run.
type Options struct {
	Info     *warc.Header
	FileSize int64
	Level    int
	// IfMissing is Moved, Refetch or "".
	IfMissing string
	// IsUploaded, if there is one, is asked about each file that is missing.
	IsUploaded func(name string, size int64) (bool, error)
	// Warn is told what the check of an earlier run's files has to remark.
	Warn func(error)
	// Remote may be nil.
	Remote *Remote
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

	notes map[string]fileNotes
	// before was taken before the state was opened.
	before *survey

	files     *warc.FileWriter // nil in a view
	fileSize  int64
	ifMissing string
	lock      io.Closer
	remote    *Remote
	// writing is held for reading from a write until the state knows of it, and so
	// keeps a checkpoint from coming between the two.
	writing sync.RWMutex
	open    string // the name of the file that is not finished
	failure error
	rotated chan struct{} // tells the Uploader of a finished file

	// committed is the inventory of the last checkpoint. listing guards listed, the
	// one on disk.
	committed inventory.List
	listing   sync.Mutex
	listed    []byte
}

func formatPath(path string) string { return filepath.Join(path, StateDir, "format") }
func statePath(path string) string  { return filepath.Join(path, StateDir, "db") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsCrawl reports whether path is the directory of a crawl.
func IsCrawl(path string) bool { return exists(formatPath(path)) || exists(statePath(path)) }

// HasOwnState is true of a crawl on one machine that has begun, and false of one on many.
func HasOwnState(path string) bool { return exists(statePath(path)) }

// CheckFormat refuses a state that a later version wrote.
func CheckFormat(path string) error {
	if !IsCrawl(path) {
		return fmt.Errorf("%s is not the directory of a crawl", path)
	}
	text, err := os.ReadFile(formatPath(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if format, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || format < 1 {
		return fmt.Errorf("the format version in %s is damaged or missing; write %d into that file, unless a newer warcmill made the crawl", formatPath(path), Format)
	} else if format >= ShardedFormat && !HasOwnState(path) {
		return fmt.Errorf("%s is a crawl on many machines; go on with 'warcmill plan', or %w", path, ErrMismatch)
	} else if format > Format {
		return fmt.Errorf("%s has format version %d, and this warcmill reads up to %d; %w (the version is in %s)", path, format, Format, ErrNewer, formatPath(path))
	}
	return nil
}

// View opens a directory that no crawl is running in, to read its state. Check
// compares that with the files.
func View(path string) (*Dir, error) {
	if err := CheckFormat(path); err != nil {
		return nil, err
	}
	before, err := takeSurvey(path)
	if err != nil {
		return nil, err
	}
	return load(path, before, frontier.View)
}

func load(path string, before *survey, open func(string) (*frontier.Store, error)) (*Dir, error) {
	state, err := open(statePath(path))
	if err != nil {
		return nil, err
	}
	d := &Dir{
		Path: path, State: state, Meta: Meta{Files: map[string]int64{}, Skipped: map[string]int64{}},
		notes: map[string]fileNotes{}, before: before, rotated: make(chan struct{}, 1),
	}
	fault := d.readMeta()
	if state.Err() == nil && fault == nil {
		return d, nil
	}
	if err := state.Close(); err != nil {
		return nil, err
	}
	return nil, frontier.Damaged(statePath(path), fault)
}

// readMeta returns what is wrong with a state that could be read.
func (d *Dir) readMeta() error {
	text, ok := d.State.Get(frontier.Meta, "crawl")
	if trace := d.before.firstTrace(); !ok && trace != "" {
		return fmt.Errorf("it knows nothing of %s: %w", d.pathOf(trace), frontier.ErrIncomplete)
	} else if !ok {
		return nil
	}
	if err := json.Unmarshal(text, &d.Meta); err != nil {
		return err
	}
	if d.Meta.URLs != nil && *d.Meta.URLs != d.State.Totals() {
		return frontier.ErrIncomplete
	}
	for name, text := range d.State.Scan(frontier.Files) {
		var notes fileNotes
		if err := json.Unmarshal(text, &notes); err != nil {
			return err
		}
		d.notes[string(name)] = notes
	}
	return nil
}

// Open begins a crawl in path, or repairs the one that is there. A crawl that it
// refuses is left as it was.
func Open(path string, fixed FixedOptions, opts Options) (*Dir, error) {
	if !IsCrawl(path) {
		if err := create(path); err != nil {
			return nil, err
		}
	}
	if err := CheckFormat(path); err != nil {
		return nil, err
	}
	lock, err := frontier.Lock(statePath(path))
	if errors.Is(err, frontier.ErrLocked) {
		return nil, fmt.Errorf("%w in %s", err, path)
	} else if err != nil {
		return nil, err
	}
	d, err := openLocked(path, fixed, opts)
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	d.lock = lock
	return d, nil
}

func openLocked(path string, fixed FixedOptions, opts Options) (*Dir, error) {
	before, err := takeSurvey(path)
	if err != nil {
		return nil, err
	}
	// Before a crawl has written anything, a kill may leave a state that only a writer can open.
	open := frontier.Open
	if before.firstTrace() != "" {
		open = frontier.Inspect
	}
	d, err := load(path, before, open)
	if err != nil {
		return nil, err
	}
	if remote := opts.Remote; remote != nil {
		d.remote, d.State.Journal = remote, remote.Journal
		d.Meta.Prefix, d.Meta.FixedOptions = remote.Prefix, fixed
		opts.IfMissing = Moved
	}
	err = d.adopt(fixed)
	if err == nil {
		err = d.reconcile(opts)
	}
	if err == nil {
		err = d.start(opts)
	}
	if err != nil {
		_ = d.State.Close() // It would repeat the error.
		return nil, err
	}
	return d, nil
}

// NewPrefix returns a start for the names of one crawl's files.
func NewPrefix(command string) string {
	return fmt.Sprintf("%s-%s-%s", command, time.Now().UTC().Format("20060102150405"), strings.ToLower(rand.Text()[:4]))
}

// adopt gives a new crawl its fixed options, and holds an old one to them.
func (d *Dir) adopt(fixed FixedOptions) error {
	if d.Meta.Prefix == "" {
		d.Meta.Prefix = NewPrefix(fixed.Command)
		d.Meta.FixedOptions = fixed
	}
	var was string
	if fixed.Archive != d.Meta.Archive {
		was = d.Meta.Archive
	}
	if fixed.Command != d.Meta.Command {
		was = "warcmill " + d.Meta.Command
	}
	if was != "" {
		return fmt.Errorf("%s was begun with %s; repeat that, or %w", d.Path, was, ErrMismatch)
	}
	return nil
}

// reconcile brings the files and the state into agreement, or refuses.
func (d *Dir) reconcile(opts Options) error {
	found, err := d.compare(d.before, readLimit)
	if err != nil {
		return err
	}
	do, err := d.decide(found, opts)
	if err != nil {
		return err
	}
	if err := found.Err(); err != nil {
		return err
	}
	for _, warning := range found.Warnings() {
		opts.Warn(warning)
	}
	if err := d.State.Reopen(); err != nil {
		return err
	}
	return d.repair(found, do)
}

func (d *Dir) start(opts Options) (err error) {
	if err := d.raiseFormat(); err != nil {
		return err
	}
	prefix, first := d.Meta.Prefix, d.nextSerial()
	if d.remote != nil {
		prefix += "-" + d.remote.Owner
	}
	d.fileSize, d.ifMissing, d.Meta.Ended = opts.FileSize, opts.IfMissing, false
	d.files, err = warc.NewFileWriter(d.Path, &warc.FileWriterOptions{
		WriterOptions: warc.WriterOptions{Level: opts.Level, TempDir: d.TempDir()},
		MaxSize:       1 << 62, // only a checkpoint may finish a file
		Name:          func(serial int) string { return fmt.Sprintf("%s-%05d.warc.gz", prefix, first+serial) },
		Info:          opts.Info,
	})
	if err != nil || !d.Meta.Forgetting {
		return err
	}
	return d.forgetLost()
}

// raiseFormat keeps an earlier version from misreading what this one may write.
func (d *Dir) raiseFormat() error {
	want := fmt.Appendln(nil, Format)
	if text, err := os.ReadFile(formatPath(d.Path)); err != nil || bytes.Equal(text, want) {
		return err
	}
	return Replace(formatPath(d.Path), want)
}

// TempDir is for files that do not outlive the process.
func (d *Dir) TempDir() string { return filepath.Join(d.Path, StateDir) }

func create(path string) error {
	names := []string{IndexFile, OutcomeFile, "_run", "_manifest.json"}
	if found, err := takeSurvey(path); err == nil && len(found.files) > 0 {
		names = append(names, found.firstTrace())
	}
	for _, name := range names {
		if exists(filepath.Join(path, name)) {
			return fmt.Errorf("%s holds %s, which is not from a crawl that can go on; %w", path, name, ErrMismatch)
		}
	}
	if err := os.MkdirAll(filepath.Join(path, StateDir), 0o777); err != nil {
		return err
	}
	// No WARC file may outlast the state in a power cut.
	if err := disk.SyncDirectory(path); err != nil {
		return err
	}
	return Replace(formatPath(path), fmt.Appendln(nil, Format))
}

// Close drops what no checkpoint has kept.
func (d *Dir) Close() error {
	err := d.State.Close()
	if d.lock != nil {
		_ = d.lock.Close() // The file is empty.
	}
	return err
}
