package compat

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/store"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const plannedExtractors = `"extractor_version": 1,`

func TestARunNeverMixesExtractors(t *testing.T) {
	sh := clitest.New(t)
	sh.Write("in.warc.gz", fixture.Archive(fixture.Site(1, 3)...))
	for command, exit := range map[string]int{"words": 0, "words --main": 2, "dedup --exact": 0, "dedup": 2, "text --markdown": 2, "text --meta": 2} {
		out := strings.ReplaceAll(command, " ", "")
		args := strings.Fields(command + " in.warc.gz -o " + out)
		sh.Run(0, append([]string{"plan"}, args...)...)
		plan, _, _ := strings.Cut(sh.Read(out+"/_run/plan.json"), `"checksum"`)
		plan = strings.Replace(plan, plannedExtractors, "", 1)
		sh.Write(out+"/_run/plan.json", fmt.Appendf(nil, "%s\"checksum\": \"%s\"\n}\n", plan, store.CRC32C([]byte(plan))))

		before := contentsOf(t, sh.Path(out), "commit")
		said := sh.Run(exit, append([]string{"run"}, args...)...)
		if exit == 0 {
			continue
		}
		said.Says("version 0 of the extractors", "--overwrite")
		sh.Run(exit, "work", out, "--phase", "map").Says("version 0 of the extractors")
		if !maps.Equal(before, contentsOf(t, sh.Path(out), "commit")) {
			t.Errorf("%s has committed work", command)
		}
		sh.Run(0, append(append([]string{"run"}, args...), "--overwrite")...)
	}
}

func TestNewModelsHaveNewVersions(t *testing.T) {
	for file, c := range map[string]struct{ sum, raise string }{
		"maintext/blocks.trees":  {"7bd937627fbb", "extractorVersion in internal/run/engine"},
		"maintext/blocks.words":  {"776c60882afa", "extractorVersion in internal/run/engine"},
		"langid/languages.grams": {"7b4ae1ea02f6", "the versions of the jobs text and contacts"},
	} {
		data, err := os.ReadFile(filepath.Join(testenv.Root(), "internal/content", file))
		if err != nil {
			t.Fatal(err)
		}
		if sum := fmt.Sprintf("%.6x", sha256.Sum256(data)); sum != c.sum {
			t.Errorf("%s has changed: raise %s, and note %s here", file, c.raise, sum)
		}
	}
}
