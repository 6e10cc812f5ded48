package cmd

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/warcmill/warcmill/internal/commoncrawl"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/store"
)

// networkFlags say where remote files are, and how fast to ask for them.
type networkFlags struct {
	dataURL, indexURL string
	rate              float64
	connections       int
}

func (f *networkFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.dataURL, "data-url", "", "Common Crawl's files: an HTTPS `URL`, s3://commoncrawl or a local mirror (also WARCMILL_DATA_URL)")
	flags.StringVar(&f.indexURL, "index-url", "", "the index server's `URL` (also WARCMILL_INDEX_URL)")
	flags.Float64Var(&f.rate, "rate", 0, "at most `N` requests per second (default: polite to Common Crawl, else no limit)")
	flags.IntVar(&f.connections, "connections", 0, "read `N` remote files at once (default: 4 per worker, and 10 from Common Crawl over HTTPS)")
}

// opener returns the command's one way to files, with its one request budget.
func (f *networkFlags) opener(a *app, tmpDir string) (*input.Opener, error) {
	if !(f.rate >= 0) || f.connections < 0 {
		return nil, usage(errors.New("--rate and --connections must be positive"))
	}
	return &input.Opener{
		Store:  store.New(store.Options{Rate: f.rate, Connections: f.connections, Warn: a.console.Notice}),
		Stdin:  a.stdin,
		TmpDir: tmpDir,
		Crawl:  commoncrawl.Source{DataURL: f.dataURL, IndexURL: f.indexURL, Warn: a.console.Notice},
	}, nil
}
