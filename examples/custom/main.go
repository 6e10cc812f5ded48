// Command custom is all of warcmill, plus a job that counts web servers:
//
//	go run ./examples/custom run servers examples/sample.warc.gz
package main

import (
	"strings"

	"github.com/warcmill/warcmill/cmd"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

var servers = mapreduce.Aggregate(
	mapreduce.Spec{Name: "servers", Doc: "Count web servers.", Columns: []mapreduce.Column{{Name: "server"}, {Name: "pages"}}},
	mapreduce.Pages(page.Headers), // so WAT files serve too
	func(_ *mapreduce.Task, p *page.Page, emit func(string, int64)) error {
		name, _, _ := strings.Cut(p.Header().Get("Server"), "/")
		emit(strings.ToLower(name), 1)
		return nil
	},
	mapreduce.Sum)

func main() { cmd.Main(servers) }
