package main

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/mapreduce"
)

func TestServers(t *testing.T) {
	var rows strings.Builder
	result, err := mapreduce.Run(t.Context(), servers, mapreduce.Config{Inputs: []string{"../sample.warc.gz"}, Writer: &rows, Format: "csv"})
	if err != nil || len(result.Damage) > 0 {
		t.Fatal(err, result.Damage)
	}
	if want := "server,pages\napache,3\ncaddy,2\nnginx,4\n"; rows.String() != want {
		t.Errorf("got %q, want %q", rows.String(), want)
	}
}
