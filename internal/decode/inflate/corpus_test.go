package inflate

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const (
	realWARC = "corpus/pages-00000.warc.gz"
	realWAT  = "samples/commoncrawl/pair-2026-12/sample.wat.gz"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The samples come from many compressors, and some are damaged.
func TestRealFiles(t *testing.T) {
	paths := []string{testenv.Shared(t, realWARC)}
	err := filepath.WalkDir(testenv.Shared(t, "samples"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".gz" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	eachLoop(t, func(t *testing.T) {
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) { _ = agree(t, readFile(t, path), plenty, 50_000) })
		}
	})
}

func BenchmarkInflate(b *testing.B) {
	for _, name := range []string{realWARC, realWAT} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			data, buf := readFile(b, testenv.Shared(b, name)), make([]byte, 1<<20)
			var z Reader
			for b.Loop() {
				z.Reset(bytes.NewReader(data), 0)
				b.SetBytes(discard(b, &z, buf))
			}
		})
	}
}
