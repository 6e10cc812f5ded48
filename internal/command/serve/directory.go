package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/command/serve/confine"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/sharded"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

type kind string

const (
	ofIndex kind = "index"
	ofRun   kind = "run"
	ofCrawl kind = "crawl"
)

// A snapshot is kept for minAge, or for restFactor times as long as it took to make.
const (
	minAge     = 500 * time.Millisecond
	restFactor = 10
	maxAge     = time.Minute
)

// A directory is one of those that are served. It is safe for concurrent use.
type directory struct {
	// name stands for it in addresses, and path is as the user gave it.
	name, path string
	// finder's store reaches nothing outside.
	finder  rowset.Finder
	isCrawl bool
	// isCopy says that a crawl has only its archives and index, as after an upload.
	isCopy bool
	// isIndex changes if a run is overwritten by another job.
	isIndex atomic.Bool

	// gate guards the fields below.
	gate    gate
	latest  *snapshot
	expires time.Time
}

// A gate is a mutex that can be given up on.
type gate chan struct{}

func newGate() gate { return make(gate, 1) }

func (g gate) enter(ctx context.Context) error {
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) leave() { <-g }

// openDirectory refuses what is neither a run nor a crawl.
func openDirectory(ctx context.Context, env *input.Env, dir string) (*directory, error) {
	confined := confine.New(env.Store, dir)
	d := &directory{path: dir, finder: rowset.Finder{Store: confined, TmpDir: env.TmpDir}, gate: newGate()}
	if err := checkDirectory(ctx, env.Store, dir); err != nil {
		return nil, err
	}
	// The state of a crawl on many machines is too large to read for each look.
	if store.IsLocal(dir) && crawldir.IsCrawl(dir) && !(sharded.Dir{Store: confined, Path: dir}).Exists(ctx) {
		d.isCrawl = true
		return d, crawldir.CheckFormat(dir)
	}
	run := &rundir.Dir{Store: confined, Path: dir}
	if err := run.Load(ctx); err != nil {
		return nil, err
	}
	if run.Plan != nil {
		d.isIndex.Store(run.Plan.Format == rowset.IndexFormat)
		return d, nil
	}
	_, err := confined.Stat(ctx, d.crawlIndex())
	if errors.Is(err, fs.ErrNotExist) && (sharded.Dir{Store: confined, Path: dir}).Exists(ctx) {
		return nil, account.Usagef("%s has no index until it is finished, with 'warcmill work' and {phase} finish", store.Redact(dir))
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, account.Usagef("%s is no index, run or crawl; name what one of them was given as its output. "+
			"To search archives or rows, make an index with 'warcmill run fulltext'", store.Redact(dir))
	}
	d.isCrawl = true
	d.isCopy = true
	return d, err
}

// checkDirectory can judge only a path, since a server has no directories.
func checkDirectory(ctx context.Context, s store.Store, dir string) error {
	if !store.IsLocal(dir) {
		return nil
	}
	info, err := s.Stat(ctx, dir)
	if err == nil && !info.IsDir {
		return account.Usagef("%s is no directory", dir)
	}
	return err
}

var unfitForName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// freeName makes of a directory's last element a name that needs no escaping.
func freeName(dir string, others []*directory) string {
	base := path.Base(filepath.ToSlash(store.Redact(store.Abs(dir))))
	base = cmp.Or(strings.Trim(unfitForName.ReplaceAllString(base, "-"), "-."), "dir")
	name := base
	for n := 2; slices.ContainsFunc(others, func(d *directory) bool { return d.name == name }); n++ {
		name = fmt.Sprint(base, "-", n)
	}
	return name
}

func (d *directory) crawlIndex() string { return store.Join(d.path, crawldir.IndexFile) }

// kind is that of the latest snapshot.
func (d *directory) kind() kind {
	switch {
	case d.isCrawl:
		return ofCrawl
	case d.isIndex.Load():
		return ofIndex
	}
	return ofRun
}

func (d *directory) currentKind(ctx context.Context) (_ kind, err error) {
	if !d.isCrawl {
		_, err = d.look(ctx)
	}
	return d.kind(), err
}

// views are those that need no parameter. The first is where a visit starts.
func (d *directory) views() []string {
	switch {
	case d.isCopy:
		return []string{"pages"}
	case d.isCrawl:
		return []string{"report", "pages"}
	case d.kind() == ofIndex:
		return []string{"search", "report"}
	}
	return []string{"report", "rows"}
}

// look returns a recent snapshot. It fails only with ctx.
func (d *directory) look(ctx context.Context) (*snapshot, error) {
	if err := d.gate.enter(ctx); err != nil {
		return nil, err
	}
	defer d.gate.leave()
	started := time.Now()
	if started.Before(d.expires) {
		return d.latest, nil
	}
	next := d.takeSnapshot(ctx, d.latest)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	d.replace(next)
	d.expires = time.Now().Add(min(max(restFactor*time.Since(started), minAge), maxAge))
	return next, nil
}

// forget makes the next look start afresh.
func (d *directory) forget() {
	_ = d.gate.enter(context.Background()) // That context never ends.
	defer d.gate.leave()
	d.replace(nil)
	d.expires = time.Time{}
}

func (d *directory) replace(next *snapshot) {
	if old := d.latest; old != nil && old.result != nil && (next == nil || next.result != old.result) {
		old.result.close()
	}
	d.latest = next
}
