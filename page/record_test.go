package page_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/page"
	"github.com/warcmill/warcmill/warc"
)

func TestFromRecord(t *testing.T) {
	read := func(data []byte) *warc.Record {
		rec, err := warc.NewReader(bytes.NewReader(data), nil).Next()
		if err != nil {
			t.Fatal(err)
		}
		return rec
	}
	response := fixture.Page{URL: "http://a.test/", Body: `<html lang="de"><title>Mühle</title>`}.Record()
	for want, options := range map[string]*page.RecordOptions{
		"deu": nil,
		"isl": {Languages: []string{" ISL", "isl", "x"}, Reader: page.NewReader(nil, &page.ReaderOptions{Need: page.Language})},
	} {
		p, err := page.FromRecord(read(response), options)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := p.Languages(); err != nil || !slices.Equal(got, []string{want}) || p.URL() != "http://a.test/" {
			t.Errorf("%s has the languages %v, want %s: %v", p.URL(), got, want, err)
		}
	}
	request := bytes.Replace(response, []byte("WARC-Type: response"), []byte("WARC-Type: request"), 1)
	if _, err := page.FromRecord(read(request), nil); !errors.Is(err, page.ErrNotCapture) {
		t.Errorf("a request gives %v", err)
	}
}
