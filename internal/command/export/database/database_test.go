package database

import (
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/table"
)

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"", "1/", "?", "#", "@", "@h/", "%", "%2F", " ", "://", "]:1/"} {
		f.Add(seed, seed)
	}
	const secret = "grain"
	f.Fuzz(func(t *testing.T, before, after string) {
		address := "postgres://me:" + before + secret + after + "@host/db"
		if KindOf(address) != PostgreSQL {
			t.Errorf("%q is not known for an address", address)
		}
		u, err := ParseAddress(address, "FORM")
		switch {
		case err != nil && strings.Contains(err.Error(), secret):
			t.Error(err)
		case err == nil && u.Host+u.Path != "host/db":
			t.Errorf("%q has the host %q and the path %q", address, u.Host, u.Path)
		}
	})
}

func TestFilesMayBeNamedAfterServers(t *testing.T) {
	for _, name := range []string{"postgres", "postgres/", "postgres.csv", "opensearch-12:30.jsonl", "postgres/me@example.com.csv", "s3://postgres/x"} {
		if kind := KindOf(name); kind != "" {
			t.Errorf("%s is taken for %s", name, kind)
		}
	}
}

func TestNoTwoValuesShareAnID(t *testing.T) {
	plan := Plan{Columns: []table.Column{{Name: "k"}}, ID: []int{0}}
	seen := map[string]bool{}
	for _, value := range []string{"", strings.Repeat("a", maxID+1)} {
		for range 3 { // The next value is this one's id.
			id, err := plan.RowID([]table.Cell{{Text: []byte(value)}})
			if err != nil || id == "" || len(id) > maxID || seen[id] {
				t.Fatalf("%q has the id %q: %v", value, id, err)
			}
			seen[id], value = true, id
		}
	}
}
