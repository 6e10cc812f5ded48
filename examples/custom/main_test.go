package main

import (
	"os"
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

func TestManualShowsThisProgram(t *testing.T) {
	source, err := os.ReadFile("main.go")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/library.md")
	if err != nil {
		t.Fatal(err)
	}
	if _, program, _ := strings.Cut(string(source), "\npackage "); !strings.Contains(string(manual), "package "+program) {
		t.Error("docs/library.md differs from main.go")
	}
}
