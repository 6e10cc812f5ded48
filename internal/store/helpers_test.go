package store

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/account"
)

// quick retries at once, and for long enough that a busy machine does not matter.
var quick = Options{Backoff: time.Millisecond, Patience: 30 * time.Second}

// impatient gives up after the fewest attempts.
var impatient = Options{Backoff: time.Millisecond, Patience: time.Nanosecond}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", parts)
	}
	for _, part := range parts {
		if !strings.Contains(account.WithFlags(err), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

func readRange(t *testing.T, s Store, name string, offset, length int64) ([]byte, error) {
	r, err := s.Open(t.Context(), name, offset, length)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

func wantContents(t *testing.T, s Store, name string, want []byte) {
	t.Helper()
	got, err := ReadAll(t.Context(), s, name)
	check(t, err)
	if !bytes.Equal(got, want) {
		t.Fatalf("%s: got %d bytes that differ from the %d wanted", name, len(got), len(want))
	}
}

func wantListing(t *testing.T, s Store, dir string, want ...string) {
	t.Helper()
	var got []string
	for info, err := range s.List(t.Context(), dir) {
		check(t, err)
		got = append(got, Rel(dir, info.Name))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("%s lists %q, want %q", dir, got, want)
	}
}

func together(n int, do func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { do(i) })
	}
	wg.Wait()
}

// smallParts has the smallest parts that S3 allows.
func smallParts(opts Options) *router {
	r := New(opts).(*router)
	r.s3.sizes = s3Sizes{part: 5 << 20, copyPart: 5 << 20, singleCopy: 5 << 20}
	return r
}
