package main

import (
	"errors"
	"io"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/warcmill/warcmill/warc"
)

func init() {
	// Writing every record anew. slyrz/warc computes no digests and gowarc does,
	// so each meets warcmill doing the same. The count is of bytes written.
	suites["write"] = func(s *suite) error {
		var failures []error
		for _, compression := range []string{"gzip", "plain"} {
			writer := func(name, work string) benchCase {
				return benchCase{name: name + ", " + compression, program: peers, args: "write-" + work + "-" + compression + " FILES", count: printed}
			}
			failures = append(failures,
				s.speed(plainCorpus, writer("slyrz/warc", "slyrz"), []benchCase{writer("warcmill without digests", "warcmill-bare")}),
				s.speed(plainCorpus, writer("nlnwa/gowarc", "gowarc"), []benchCase{writer("warcmill", "warcmill")}))
		}
		return errors.Join(failures...)
	}

	// Peak memory with one record of 2 GB. It needs 5 GB of temporary space.
	suites["huge"] = func(s *suite) error {
		return s.memory(hugeRecord, []benchCase{
			{name: "warc.Writer", program: peers, args: "write-warcmill-gzip FILES"},
			{name: "warc.Reader", program: peers, args: "read-warcmill FILES"},
			{name: "warcmill check", program: warcmill, args: "check FILES"},
			{name: "warcmill cat --payload", program: warcmill, args: "cat FILES --offset 0 --payload"},
			{name: "warcmill convert", program: warcmill, args: "convert FILES -o DIR/out.warc.zst"},
		})
	}
}

// hugeRecord is a file of one response, with digests.
func hugeRecord(s *session) (*dataset, error) {
	const size = 2 << 30
	d := &dataset{inflated: size}
	block := io.MultiReader(strings.NewReader("HTTP/1.1 200 OK\r\n\r\n"), io.LimitReader(sparseNoise{rand.NewChaCha8([32]byte{})}, size))
	return d, s.addFile(d, "huge.warc.gz", func(w io.Writer) error {
		_, err := warc.NewWriter(w, &warc.WriterOptions{Level: 1}).Write(warc.NewResponse("http://example.com/", time.Time{}, block))
		return err
	})
}

// sparseNoise compresses to an eighth, which is still too much to hold in memory.
type sparseNoise struct{ noise io.Reader }

func (s sparseNoise) Read(p []byte) (int, error) {
	clear(p)
	_, err := s.noise.Read(p[:len(p)/8])
	return len(p), err
}
