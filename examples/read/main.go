// Read prints the status, decoded size and URL of each response in an archive.
//
//	go run ./examples/read < examples/sample.warc.gz
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/warcmill/warcmill/warc"
)

func main() {
	log.SetFlags(0)
	if err := list(os.Stdout, os.Stdin); err != nil {
		log.Fatal(err)
	}
}

// list goes on after damage, and returns all of it at the end.
func list(out io.Writer, archive io.Reader) error {
	var faults []error
	for rec, err := range warc.NewReader(archive, nil).All() {
		if err == nil {
			err = printResponse(out, rec)
		}
		if err != nil {
			faults = append(faults, err)
		}
	}
	return errors.Join(faults...)
}

func printResponse(out io.Writer, rec *warc.Record) error {
	resp, err := rec.Response()
	if errors.Is(err, warc.ErrNotHTTP) {
		return nil // a request, metadata, a DNS lookup, ...
	} else if err != nil {
		return err
	}
	size, err := io.Copy(io.Discard, resp.Decoded())
	if err != nil {
		return err
	}
	// %q keeps a crawled URL from acting on the terminal.
	_, err = fmt.Fprintf(out, "%d %8d %q\n", resp.Status(), size, rec.URL())
	return err
}
