package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"testing"
)

func TestCommittedArchiveHoldsThePages(t *testing.T) {
	var fresh bytes.Buffer
	if err := write(&fresh); err != nil {
		t.Fatal(err)
	}
	committed, err := os.ReadFile("../sample.warc.gz")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(inflate(t, fresh.Bytes()), inflate(t, committed)) {
		t.Error("sample.warc.gz is out of date; the package comment says how to write it")
	}
}

func inflate(t *testing.T, data []byte) []byte {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return data
}
