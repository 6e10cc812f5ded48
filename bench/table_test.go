package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestTablesReplaceOnlyTheirOwnPlace(t *testing.T) {
	const before, after = "<!-- bench one -->\nkept\n<!-- end -->\n<!-- bench two -->\n", "<!-- end -->\nText.\n"
	file := filepath.Join(t.TempDir(), "page.md")
	if err := os.WriteFile(file, []byte(before+"old\n"+after), 0o600); err != nil {
		t.Fatal(err)
	}
	speeds := &table{heading: "best of 3"}
	fmt.Fprint(speeds, "case\tMB/s\na|b\t7\n")
	if err := writeTables(file, "two", []*table{speeds}); err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(file)
	if want := before + "Best of 3:\n\n| case | MB/s |\n|---|--:|\n| a\\|b | 7 |\n" + after; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
	if writeTables(file, "three", nil) == nil {
		t.Error("a suite without a place is no error")
	}
}
