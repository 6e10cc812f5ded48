package main

import (
	"errors"
	"io"
	"os"

	"github.com/nlnwa/gowarc/v3"
	slyrz "github.com/slyrz/warc"

	"github.com/warcmill/warcmill/warc"
)

func init() {
	works["read-slyrz"] = func(f *os.File) (n int64, err error) {
		err = eachRecord(buffered(f), func(*slyrz.Record) { n++ })
		return n, err
	}
	works["read-gowarc"] = readGowarc
	works["count-warcmill"] = func(f *os.File) (n int64, err error) {
		for _, err := range warc.NewReader(f, nil).All() {
			if err != nil {
				return 0, err
			}
			n++
		}
		return n, nil
	}
}

// eachRecord reads with slyrz/warc in its faster mode, which copies no block.
func eachRecord(src io.Reader, visit func(*slyrz.Record)) error {
	r, err := slyrz.NewReaderMode(src, slyrz.SequentialMode)
	if err != nil {
		return err
	}
	defer r.Close()
	for {
		record, err := r.ReadRecord()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(record)
	}
}

// readGowarc turns off gowarc's validation, which the other readers do not do.
func readGowarc(f *os.File) (n int64, err error) {
	r, err := gowarc.NewWarcFileReaderFromStream(f, 0, gowarc.WithNoValidation())
	if err != nil {
		return 0, err
	}
	for record, err := range r.Records() {
		if err != nil {
			return 0, err
		}
		if err := record.Close(); err != nil {
			return 0, err
		}
		n++
	}
	return n, nil
}
