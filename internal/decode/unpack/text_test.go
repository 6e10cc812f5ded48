package unpack

import (
	"bytes"
	"io"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func readText(stored []byte) (string, error) {
	r, err := Text(bytes.NewReader(stored))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(r)
	return string(text), err
}

func TestTextLeavesPlainInputAlone(t *testing.T) {
	for _, want := range []string{"", "(", "\x1f", "BZh9.example\n"} {
		if got, err := readText([]byte(want)); got != want || err != nil {
			t.Errorf("%q reads as %q, %v", want, got, err)
		}
	}
}

func TestTextDecompressesAndReportsACut(t *testing.T) {
	const want = "a.example\nb.example\n"
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	if _, err := io.WriteString(w, want); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	for name, stored := range map[string][]byte{"gzip": gzipped.Bytes(), "zstd": zstd.EncodeTo(nil, []byte(want))} {
		if got, err := readText(stored); got != want || err != nil {
			t.Errorf("%s reads as %q, %v", name, got, err)
		}
		for cut := MagicSize; cut < len(stored); cut++ {
			if _, err := readText(stored[:cut]); err == nil {
				t.Errorf("%s cut at %d reads as whole", name, cut)
			}
		}
	}
}
