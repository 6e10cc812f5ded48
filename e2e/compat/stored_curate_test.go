package compat

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/run/rundir"
	"github.com/warcmill/warcmill/internal/testkit/clitest"
	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

const storedCuration = "curate in --steps dedup --keep-rejected --against corpus -o "

// makeCuration leaves a corpus without its input, and a run against it that was stopped
// before its last stage, with rows held and replies sent.
func makeCuration(_ *testing.T, sh *clitest.Shell) {
	for i := range 2 {
		sh.Write(fmt.Sprintf("in/%d.warc.gz", i), fixture.Archive(append(fixture.Site(i, 2), fixture.Site(9, 1)...)...))
	}
	sh.Run(0, strings.Fields("run curate in/1.warc.gz --steps dedup --fields url,minhash -o corpus")...)
	sh.Run(0, strings.Fields("plan "+storedCuration+"out")...)
	for _, phase := range []string{"map", "reduce", "reduce --round 2", "reduce --round 3"} {
		sh.Run(0, strings.Fields("work out --phase "+phase)...)
	}
	makeMovable(sh, "corpus", "out")
}

func TestStoredCurationsResumeAndServeAgainst(t *testing.T) {
	storeIfAsked(t, storedName("curate", rundir.FirstFormat), makeCuration)
	for _, command := range []string{"run " + storedCuration + "out", "work out --phase finish"} {
		sh := restore(t, "curate", rundir.FirstFormat)
		sh.Run(0, strings.Fields(command)...)
		sh.Run(0, strings.Fields("run "+storedCuration+"fresh")...).Says("in-earlier-corpus")
		if got, want := contentsOf(t, sh.Path("out"), "part-"), contentsOf(t, sh.Path("fresh"), "part-"); len(got) != 1 || !maps.Equal(got, want) {
			t.Errorf("the parts are\n%v\nwant\n%v", got, want)
		}
	}
}
