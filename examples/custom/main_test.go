package main

import (
	"net/http"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/mapreduce/mapreducetest"
)

func servedBy(server string) mapreducetest.Page {
	return mapreducetest.Page{URL: "https://example.com/", Header: http.Header{"Server": {server}}}
}

func TestServers(t *testing.T) {
	pages := []mapreducetest.Page{servedBy("nginx/1.22"), servedBy("Apache/2.4"), servedBy("nginx"), servedBy("NGINX/1.27")}
	got := mapreducetest.Run[mapreduce.Pair[string, int64]](t, servers, pages...)
	want := []mapreduce.Pair[string, int64]{{Key: "apache", Value: 1}, {Key: "nginx", Value: 3}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	mapreducetest.Check(t, servers, pages...)
}
