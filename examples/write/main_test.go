package main

import (
	"bytes"
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/warcmill/warcmill/warc"
)

func TestArchive(t *testing.T) {
	files := fstest.MapFS{"a/100% rye.txt": {Data: []byte("bread")}, "index.html": {Data: []byte("<p>home")}}
	var out, index bytes.Buffer
	if err := archive(&out, &index, files, "https://site.example"); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"https://site.example/a/100%25%20rye.txt bread", "https://site.example/index.html <p>home"} {
		var offset, length int64
		var url string
		if _, err := fmt.Fscanln(&index, &offset, &length, &url); err != nil {
			t.Fatal(err)
		}
		rec, err := warc.ReadAt(bytes.NewReader(out.Bytes()[:offset+length]), offset)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := rec.AppendBlock([]byte(rec.URL() + " ")); err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
