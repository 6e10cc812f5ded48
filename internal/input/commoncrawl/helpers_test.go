package commoncrawl

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/mirror"
)

const crawl = "CC-MAIN-2025-05"

// site is a Client that reads from a mirror.
type site struct {
	*Client
	*mirror.Server
	warnings []string
}

func newSite(t testing.TB) *site {
	m := mirror.New(t, mirror.Options{})
	s := &site{Server: m}
	s.Client = &Client{
		Store:   store.New(store.Options{Backoff: time.Millisecond, Patience: time.Nanosecond}),
		DataURL: m.URL, IndexURL: m.URL, CacheDir: t.TempDir(),
		Warn: func(err error) { s.warnings = append(s.warnings, account.WithFlags(err)) },
	}
	return s
}

// segments returns the contents of a crawl's files, which all differ.
func segments(count, files, size int) [][][]byte {
	all := make([][][]byte, count)
	for i := range all {
		for j := range files {
			var text []byte
			for len(text) < size {
				text = fmt.Appendf(text, "%d/%d@%d\n", i, j, len(text))
			}
			all[i] = append(all[i], text[:size])
		}
	}
	return all
}

func (s *site) resolve(t *testing.T, spec FileSpec) *FileList {
	t.Helper()
	result, err := s.Resolve(t.Context(), spec)
	check(t, err)
	return result
}

func (s *site) keys(files []string) []string {
	keys := make([]string, len(files))
	for i, file := range files {
		keys[i] = store.Rel(s.Data(), file)
	}
	return keys
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return data
}

func wantFailure(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || account.IsUsage(err) || !strings.Contains(account.WithFlags(err), part) {
		t.Errorf("got %v, want a failure with %q", err, part)
	}
}

func wantUsage(t *testing.T, err error, part string) {
	t.Helper()
	if !account.IsUsage(err) || !strings.Contains(account.WithFlags(err), part) {
		t.Errorf("got %v, want a usage error with %q", err, part)
	}
}
