package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestRun(t *testing.T) {
	name := filepath.Join(t.TempDir(), "in.warc.gz")
	archive := fixture.Archive(
		fixture.Page{URL: "https://a.test/", Body: "<nav>Home</nav><p>The wheel turns again."},
		fixture.Page{URL: "https://a.test/more", Body: "<p>So it does."})
	if err := os.WriteFile(name, archive, 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), []string{name}, &out); err != nil || out.String() != "host,words\na.test,7\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
