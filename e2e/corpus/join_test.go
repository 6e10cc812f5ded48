package corpus

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestTheManualsJoinHoldsHoweverInputsAreNamed(t *testing.T) {
	t.Parallel()
	duckdb := testenv.Program(t, "duckdb")
	manual, err := os.ReadFile(filepath.Join(testenv.Root(), "docs/reference/corpus.md"))
	if err != nil {
		t.Fatal(err)
	}
	join := regexp.MustCompile(`duckdb -c "(.*)"`).FindSubmatch(manual)[1]

	sh := clitest.New(t)
	archive := fixture.Archive(
		fixture.Page{URL: "https://a.test/", Body: "<p>rye"},
		fixture.Page{URL: "https://b.test/", Body: "<p>wheat"},
		fixture.Page{URL: "https://c.test/", Body: "<p>rye"})
	sh.Write("in/a.warc.gz", archive)
	sh.Write("in/copy.warc.gz", archive)
	sh.Run(0, "convert", "in/a.warc.gz", "--as", "wet", "-o", "a.warc.wet.gz")
	sh.Run(0, "run", "dedup", sh.Path("in"), "-o", "dedup", "--format", "parquet")
	for _, input := range []string{"in", "a.warc.wet.gz"} {
		sh.Run(0, "run", "text", input, "-o", "text", "--format", "parquet", "--overwrite")
		c := exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c", "SELECT text FROM ("+string(join)+") ORDER BY url")
		c.Dir = sh.Dir
		if out, err := c.CombinedOutput(); err != nil || string(out) != "rye\nwheat\n" {
			t.Errorf("with the text of %s, the join gives %q, %v", input, out, err)
		}
	}
}
