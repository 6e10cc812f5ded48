package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/input/commoncrawl"
	"github.com/warcmill/warcmill/internal/input/lookup"
	"github.com/warcmill/warcmill/internal/input/records"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/store/disk"
)

// MaxWorkers is the limit on Workers, and on Connections.
const MaxWorkers = 4096

// Options say what a command may use. Each has a default for zero. Only Lists
// can change its answer, and a run stores what its lists came to.
type Options struct {
	account.Policy
	// DataURL and IndexURL say where Common Crawl is.
	DataURL, IndexURL string
	CacheDir          string
	// Rate is in requests per second, and Connections counts remote files.
	Rate                 float64
	Workers, Connections int
	TmpDir               string
	Stdin                io.Reader
	// Budget, if set, is shared with other Envs. OnRetry then takes its warnings, which
	// belong to none of them.
	Budget  *Budget
	OnRetry func(error)
	// Lists say how every list is read.
	Lists userlist.Options
	// OnListLoaded, if set, is told the bytes of all lists of domains and URLs so far.
	OnListLoaded func(bytes int64)

	// loaded is shared by the Envs that are made from one Env's Options.
	loaded *loadedLists
}

// Env is a command's way to the outside. It is built once, because the request
// budget belongs to it.
type Env struct {
	Options
	Store  store.Store
	Crawls *commoncrawl.Client
	Finder *lookup.Finder
	// pipes has copies of those that are to be read more than once, by name.
	pipes map[string]*disk.Spool
}

// NewEnv checks the options, and makes no request. Its errors are wrong usage.
func NewEnv(o Options) (*Env, error) {
	switch {
	case !(o.Rate >= 0): // It may be NaN.
		return nil, account.Usagef("{rate} must be positive")
	case o.Workers < 0 || o.Workers > MaxWorkers:
		return nil, account.Usagef("{workers} must be from 1 to %d", MaxWorkers)
	case o.Connections < 0 || o.Connections > MaxWorkers:
		return nil, account.Usagef("{connections} must be from 1 to %d", MaxWorkers)
	}
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.loaded = cmp.Or(o.loaded, &loadedLists{})
	if o.Observer == nil {
		o.Observer = account.Silent{}
	}
	if o.Lists.Observer == nil {
		o.Lists.Observer = o.Observer
	}
	if err := o.checkTmpDir(); err != nil {
		return nil, account.Usagef("{tmp-dir}: %w", err)
	}
	budget := cmp.Or(o.Budget, new(Budget))
	budget.setUp(&o)
	o.Budget = nil // An Env that is made from these Options may have another Rate.
	e := &Env{Options: o, Store: budget.store}
	e.Crawls = &commoncrawl.Client{Store: e.Store, DataURL: o.DataURL, IndexURL: o.IndexURL, CacheDir: o.CacheDir, Warn: o.Warn}
	e.Finder = &lookup.Finder{CommonCrawl: e.Crawls, Client: budget.client, Fetcher: e.Fetcher(), Observer: o.Observer}
	return e, nil
}

// checkTmpDir names a typo now, and not at the first spill an hour later. It
// creates nothing: temporary files have no names, so the nearest directory above
// a missing one serves as well, on the same disk.
func (o *Options) checkTmpDir() error {
	if o.TmpDir == "" {
		return nil
	}
	dir := o.TmpDir
	info, err := os.Stat(dir)
	for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return errors.New(dir + " is not a directory")
	case dir == o.TmpDir:
		return nil
	}
	probe, err := disk.NewTempFile(dir)
	if err != nil {
		return fmt.Errorf("%s does not exist: %w", o.TmpDir, err)
	}
	o.Advise(account.Errorf("{tmp-dir} %s does not exist; temporary files go to %s", o.TmpDir, dir))
	o.TmpDir = dir
	return probe.Close()
}

// Streams returns how many of files are read at once. A core consumes more than
// one connection delivers, so remote files outnumber the workers.
func (e *Env) Streams(files []File) int {
	const perWorker = 4
	if slices.ContainsFunc(files, func(f File) bool { return !store.IsLocal(f.Name) }) {
		return cmp.Or(e.Connections, perWorker*e.Workers)
	}
	return e.Workers
}

// Fetcher returns the way to single records.
func (e *Env) Fetcher() *records.Fetcher {
	return &records.Fetcher{Store: e.Store, Connections: e.Connections, TmpDir: e.TmpDir, SkipUnreadable: e.SkipUnreadable}
}
