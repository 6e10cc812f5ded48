// Write archives a directory as if it were a site, and prints each record's
// offset and length on standard error.
//
//	go run ./examples/write docs https://docs.example > docs.warc.gz
package main

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"log"
	"mime"
	"net/url"
	"os"
	"path"
	"time"

	"github.com/warcmill/warcmill/warc"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: write DIR URL > site.warc.gz")
	}
	if err := archive(os.Stdout, os.Stderr, os.DirFS(os.Args[1]), os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func archive(out, index io.Writer, files fs.FS, site string) error {
	w := warc.NewWriter(out, nil)
	var info warc.Header
	info.Add("software", "warcmill's example")
	if _, err := w.Write(warc.NewWarcinfo("", &info)); err != nil {
		return err
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		address := site + (&url.URL{Path: "/" + name}).EscapedPath()
		mediaType := cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
		// The writer adds the length and the digests, whatever the file's size.
		written, err := w.Write(warc.NewResource(address, time.Now(), mediaType, file))
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(index, written.Offset, written.Length, address)
		return err
	})
}
