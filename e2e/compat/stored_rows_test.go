package compat

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

const storedOverRows = "count text --by host --where length>0 -o "

// makeRunOverRows leaves a complete run of text, and a count over it that was stopped in its map phase.
func makeRunOverRows(_ *testing.T, sh *clitest.Shell) {
	for i := range 2 {
		sh.Write(fmt.Sprintf("in/%d.warc.gz", i), fixture.Archive(fixture.Site(i, 2)...))
	}
	for _, command := range []string{"run text in -o text --format parquet", "plan " + storedOverRows + "out", "work out --phase map --shard 0/2"} {
		sh.Run(0, strings.Fields(command)...)
	}
	makeMovable(sh, "text", "out")
}

// makeMovable takes the working directory out of the plans of runs.
func makeMovable(sh *clitest.Shell, runs ...string) {
	for _, run := range runs {
		plan := run + "/_run/plan.json"
		moved := regexp.MustCompile(`"directory": ".*"`).ReplaceAllString(sh.Read(plan), `"directory": "."`)
		sh.Write(plan, []byte(regexp.MustCompile(`,\s*"checksum": ".*"`).ReplaceAllString(moved, "")))
	}
}

func TestStoredRunsOverRowsResume(t *testing.T) {
	storeIfAsked(t, storedName("rows", rundir.SecondFormat), makeRunOverRows)
	for _, commands := range [][]string{
		{"run " + storedOverRows + "out"},
		{"work out --phase map", "work out --phase reduce", "work out --phase finish"},
	} {
		sh := restore(t, "rows", rundir.SecondFormat)
		mustPrint(t, sh, "status out", "count over 2 files: incomplete", "map 1 of 2")
		for _, command := range append(commands, "run "+storedOverRows+"fresh") {
			sh.Run(0, strings.Fields(command)...)
		}
		if got := sh.Read("out/_manifest.json"); !strings.Contains(got, `"format_version": 2,`) {
			t.Errorf("the first release would take the rows for archives:\n%.200s", got)
		}
		if got, want := contentsOf(t, sh.Path("out"), "part-"), contentsOf(t, sh.Path("fresh"), "part-"); len(got) != 1 || !maps.Equal(got, want) {
			t.Errorf("the parts are\n%v\nwant\n%v", got, want)
		}
	}
}
