package warc_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/warcmill/warcmill/warc"
)

// sample returns an archive of two pages, and the offset of the second.
func sample() (archive []byte, second int64) {
	var buf bytes.Buffer
	w := warc.NewWriter(&buf, nil)
	for _, name := range []string{"one", "two"} {
		second = w.Offset()
		message := "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nPage " + name
		if _, err := w.Write(warc.NewResponse("https://example.com/"+name, time.Time{}, strings.NewReader(message))); err != nil {
			log.Fatal(err)
		}
	}
	return buf.Bytes(), second
}

func Example() {
	archive, _ := sample()

	var body []byte
	for rec, err := range warc.NewReader(bytes.NewReader(archive), nil).All() {
		if err != nil {
			log.Fatal(err)
		}
		resp, err := rec.Response()
		if err != nil {
			continue // some other kind of record
		}
		if body, err = resp.AppendDecoded(body[:0]); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %d %s: %s\n", rec.URL(), resp.Status(), resp.MediaType(), body)
	}
	// Output:
	// https://example.com/one 200 text/plain: Page one
	// https://example.com/two 200 text/plain: Page two
}

func ExampleDamageError() {
	archive, second := sample()
	archive[second-8]++ // spoil the first record's checksum

	for rec, err := range warc.NewReader(bytes.NewReader(archive), nil).All() {
		if damage, ok := errors.AsType[*warc.DamageError](err); ok {
			fmt.Println(damage)
			continue
		} else if err != nil {
			log.Fatal(err)
		}
		fmt.Println(rec.URL())
	}
	// Output:
	// damage at offset 0: gzip checksum mismatch
	// https://example.com/two
}

func ExampleReadAt() {
	archive, offset := sample()

	rec, err := warc.ReadAt(bytes.NewReader(archive), offset)
	if err != nil {
		log.Fatal(err)
	}
	resp, err := rec.Response()
	if err != nil {
		log.Fatal(err)
	}
	if _, err := io.Copy(os.Stdout, resp.Decoded()); err != nil {
		log.Fatal(err)
	}
	// Output: Page two
}

func ExampleWriter() {
	var buf bytes.Buffer
	w := warc.NewWriter(&buf, &warc.WriterOptions{Compression: warc.Zstd})

	draft := warc.NewResource("https://example.com/a.txt", time.Now(), "text/plain", strings.NewReader("hello"))
	written, err := w.Write(draft)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(written.Offset, written.Header.Get("WARC-Block-Digest"))
	// Output: 0 sha1:VL2MMHO4YXUKFWV63YHTWSBM3GXKSQ2N
}

func ExampleFileWriter() {
	dir, err := os.MkdirTemp("", "crawl")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	w, err := warc.NewFileWriter(dir, &warc.FileWriterOptions{
		Name:     func(serial int) string { return fmt.Sprintf("crawl-%05d.warc.gz", serial) },
		Finished: func(path string) { fmt.Println("finished", filepath.Base(path)) },
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	_, err = w.Write(warc.NewExchange("https://example.com/", time.Now(),
		strings.NewReader("GET / HTTP/1.1\r\nHost: example.com\r\n\r\n"),
		strings.NewReader("HTTP/1.1 204 No Content\r\n\r\n")))
	fmt.Println(errors.Join(err, w.Close()))
	// Output:
	// finished crawl-00000.warc.gz
	// <nil>
}
