package main

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/warc"
)

func TestList(t *testing.T) {
	archive := fixture.Archive(
		fixture.Page{URL: "http://a.test/", Header: "Transfer-Encoding: chunked\r\n", Body: "5\r\nhello\r\n0\r\n\r\n"},
		fixture.Page{URL: "http://a.test/gone", Status: 404},
	)
	const first, second = "200        5 \"http://a.test/\"\n", "404        0 \"http://a.test/gone\"\n"

	var out strings.Builder
	if err := list(&out, bytes.NewReader(archive)); err != nil || out.String() != first+second {
		t.Errorf("got %q, %v", out.String(), err)
	}

	out.Reset()
	err := list(&out, bytes.NewReader(archive[:len(archive)-1]))
	if _, damaged := errors.AsType[*warc.DamageError](err); !damaged || out.String() != first {
		t.Errorf("cut archive: got %q, %v", out.String(), err)
	}
}
