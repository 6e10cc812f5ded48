package inflate

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"testing"

	"github.com/warcmill/warcmill/internal/testenv"
)

func readCorpus(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "corpus/pages-00000.warc.gz"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCorpus(t *testing.T) {
	data := readCorpus(t)
	r, _ := gzip.NewReader(bytes.NewReader(data))
	want, _ := io.ReadAll(r)
	var z Reader
	z.Reset(bytes.NewReader(data), 0)
	buf := make([]byte, len(want))
	n := 0
	for z.NextMember() == nil {
		var err error
		for err == nil {
			n, err = z.Inflate(buf[:min(len(buf), n+1+n%5000)], n)
		}
		if !errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(buf[:n], want) {
		t.Fatal("output differs")
	}
}
