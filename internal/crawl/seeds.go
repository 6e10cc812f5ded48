package crawl

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/crawldir"
	"github.com/warcmill/warcmill/internal/crawl/frontier"
	"github.com/warcmill/warcmill/internal/crawl/session"
	"github.com/warcmill/warcmill/internal/input"
	"github.com/warcmill/warcmill/internal/input/userlist"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/table/rowset"
)

// Seed is a URL that the user has named.
type Seed struct {
	// Given is as the user spelled it, but with a scheme and without credentials. URL is as a crawl does.
	Given, URL string
	// Bare says that the scheme was left out, so that either will do.
	Bare bool
	// Data is a program's own.
	Data string
}

// GivenSeed is a URL as a program has spelled it, with its Data.
type GivenSeed struct{ URL, Data string }

// FromSeeds is Run for the URLs, and lists of URLs, in args, and for the given ones. It
// tells the Observer of the outcome, and fails if there is nothing to show for it.
func FromSeeds(ctx context.Context, env *input.Env, cfg Config, args []string, given ...GivenSeed) (Status, error) {
	started := time.Now()
	if err := cfg.Prepare(ctx, env); err != nil {
		return Status{}, err
	}
	seeds, err := cfg.SeedsOf(given)
	if err != nil {
		return Status{}, err
	}
	if len(args) > 0 || len(seeds) == 0 && !cfg.Inlet.IsUsed() && !crawldir.IsCrawl(cfg.Dir) {
		if err := CheckSeeds(ctx, env, args); err != nil {
			return Status{}, err
		}
	}
	if len(args)+len(seeds) == 0 && cfg.session.NeedsSeeds() {
		env.Warn(account.Errorf("a secret {header} without a HOST goes only to the hosts of the seeds that a run begins with, and there is none"))
	}
	defer cfg.Inlet.warnOfClashes(env.Observer)
	status, err := Run(ctx, env, cfg, Steps{Queue: func(dir *crawldir.Dir) error {
		var count atomic.Int64
		defer track(env.Observer, dir, "queueing", "URLs", count.Load)()
		queue := func(seed Seed) error {
			count.Add(1)
			return dir.Update(func() { cfg.queueSeed(dir.State, seed) })
		}
		for _, seed := range slices.Concat(seeds, cfg.Inlet.take()) {
			if err := queue(seed); err != nil {
				return err
			}
		}
		if len(args) == 0 {
			return nil
		}
		return cfg.EachSeed(ctx, env, args, queue)
	}})
	if err != nil {
		return status, err
	}
	return status, status.conclude(env.Observer, time.Since(started))
}

// queueSeed applies no rule of scope.
func (c *Config) queueSeed(state *frontier.Store, seed Seed) {
	if seed.Data != "" {
		if old, known := state.Entry(seed.Spelling(state)); known && old.IsGiven() && old.Data != seed.Data {
			c.Inlet.noteClash(seed.URL)
		}
	}
	markSeed(state, state.Host(weburl.Host(seed.URL)))
	state.Add(frontier.Entry{URL: seed.Spelling(state), Details: frontier.Details{Bare: seed.Bare, Data: seed.Data}})
}

// SeedsOf is SeedOf for those of a program. Its errors are wrong usage.
func (c *Config) SeedsOf(given []GivenSeed) (seeds []Seed, err error) {
	for _, g := range given {
		seed, err := c.SeedOf(g.URL)
		switch {
		case err != nil:
			return nil, account.Usage(err)
		case len(g.Data) > MaxData:
			return nil, account.Usagef("the Data of %.200q has %d bytes, and the limit is %d", seed.URL, len(g.Data), MaxData)
		case c.session == nil && !seed.Bare && seed.Given != g.URL:
			return nil, account.Usagef("%.200q has credentials, which only the seeds of Run may have; Prepare can add a header", seed.Given)
		}
		seed.Data = g.Data
		seeds = append(seeds, seed)
	}
	return seeds, nil
}

func markSeed(state *frontier.Store, host *frontier.Host) {
	if !host.Seed {
		host.Seed = true
		state.Touch(host)
	}
}

// Canonical returns the spelling under which a crawl knows a URL.
func Canonical(url string) (string, error) {
	canonical := weburl.Canonical(weburl.Normalize(url))
	if canonical == "" && strings.Contains(url, "@") {
		return "", fmt.Errorf("%.200q is not a URL with its credentials; in a password, write / as %%2F, ? as %%3F and # as %%23", session.Redact(url))
	}
	if canonical == "" {
		return "", fmt.Errorf("%.200q is not an http or https URL", session.Redact(url))
	}
	return canonical, nil
}

// CheckSeeds finds the wrong arguments that show without reading a list.
func CheckSeeds(ctx context.Context, env *input.Env, args []string) (err error) {
	if len(args) == 0 {
		return input.ListError(errors.New("no URLs: name some, or a file that lists them"))
	}
	for _, arg := range args {
		switch {
		case store.IsHTTP(arg):
			_, err = Canonical(arg)
		case IsURL(arg):
			_, err = listedURL(arg)
		case arg != input.Stdin:
			_, err = env.Store.Stat(ctx, arg)
		}
		if errors.Is(err, fs.ErrNotExist) && (store.IsS3(arg) || store.IsGlob(arg) && rowset.IsNamedLikeRows(arg)) {
			_, err = env.RowFinder().Find(ctx, arg)
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s is neither a file nor a URL", store.Redact(arg))
		}
		if err != nil {
			return input.ListError(err)
		}
	}
	return nil
}

// IsURL reports whether an argument is a URL and no list. It takes example.com for one,
// but never the name of a list that is missing.
func IsURL(arg string) bool {
	if store.IsHTTP(arg) {
		return true
	}
	if _, err := os.Lstat(arg); err == nil || userlist.HasScheme(arg) {
		return false
	}
	authority, _, _ := strings.Cut(arg, "/")
	host := weburl.Host("http://" + authority)
	if _, err := netip.ParseAddr(host); err == nil || host == "localhost" {
		return true
	}
	tld := weburl.TLD(host)
	_, isPublic := publicsuffix.PublicSuffix("a." + tld)
	isEmail := strings.Contains(authority, "@") && !strings.Contains(authority, ":")
	isName := tld != host && host[0] != '.' && !isEmail && !strings.Contains(host, "*")
	return isName && (isPublic && !slices.Contains(fileEndings, tld) || slices.Contains(privateTLDs, tld))
}

var (
	fileEndings = []string{"zip", "md", "sh", "py", "data"} // These are top-level domains too.
	privateTLDs = []string{"test", "example", "localhost", "local", "internal"}
)

// EachSeed calls use with every URL of args, each of which is a URL or a list of them.
// If c is prepared, it learns where its secrets may go.
func (c *Config) EachSeed(ctx context.Context, env *input.Env, args []string, use func(Seed) error) (err error) {
	found := false
	useCell := func(cell string) error {
		found = true
		seed, err := c.SeedOf(cell)
		if err != nil {
			return input.ListError(err)
		}
		return use(seed)
	}
	for _, arg := range args {
		if IsURL(arg) {
			err = useCell(arg)
		} else {
			err = eachListed(ctx, env, input.File{Name: arg}, useCell)
		}
		if err != nil {
			return err
		}
	}
	if !found {
		return input.ListError(errors.New("the list has no URLs"))
	}
	return nil
}

// SeedOf takes a URL, or what userlist.URL accepts. If c is prepared, it learns where its secrets may go.
func (c *Config) SeedOf(cell string) (seed Seed, err error) {
	given := cell
	if !store.IsHTTP(cell) {
		seed.Bare = true
		given, _ = userlist.URL(cell) // Canonical refuses what this does.
	}
	seed.Given = withoutLogin(given)
	seed.URL, err = Canonical(given)
	if err != nil || c.session == nil {
		return seed, err
	}
	return seed, c.session.AddSeed(given, seed.URL, seed.Bare)
}

func withoutLogin(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	end := strings.IndexAny(rest+"/", `/\?#`)
	return scheme + "://" + rest[strings.LastIndexByte(rest[:end], '@')+1:]
}

// listedURL makes a bad row of a URL that cannot be crawled. It adds no scheme.
func listedURL(cell string) (string, error) {
	url, err := userlist.URL(cell)
	if login, _, found := strings.Cut(cell, "@"); err != nil && found && strings.Contains(strings.Replace(login, "://", "", 1), ":") {
		return "", fmt.Errorf("%.200q has credentials, which need https:// or http:// before them, and / ? # escaped", session.Redact(cell))
	}
	if err == nil {
		_, err = Canonical(url)
	}
	if !userlist.HasScheme(cell) {
		url = strings.TrimPrefix(url, "http://")
	}
	return url, err
}

func eachListed(ctx context.Context, env *input.Env, list input.File, use func(url string) error) error {
	r, err := env.OpenList(ctx, list)
	if err != nil {
		return input.ListError(err)
	}
	defer r.Close()
	column := userlist.URLColumn()
	column.Clean = listedURL
	isEmpty := true
	for row, err := range env.Lists.Rows(list.Describe(), r, column) {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return input.ListError(err)
		}
		isEmpty = false
		if err := use(row.Cells[0]); err != nil {
			return err
		}
	}
	if isEmpty {
		env.Warn(errors.New(list.Describe() + " is an empty list"))
	}
	return nil
}
