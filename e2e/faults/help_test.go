package faults

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/clitest"
)

func TestEveryCommandIsInTheTable(t *testing.T) {
	t.Parallel()
	known := slices.Concat(readNoInput, neverEnd)
	for _, c := range commands {
		for step := range strings.SplitSeq(c.line, "&&") {
			known = append(known, strings.Fields(step)[0])
		}
	}
	help := clitest.New(t).Run(0, "--help").Stdout
	listed := regexp.MustCompile(`(?m)^  (\w+)  +[A-Z]`).FindAllStringSubmatch(help, -1)
	if len(listed) < len(readNoInput) {
		t.Fatalf("the help lists too few commands:\n%s", help)
	}
	for _, match := range listed {
		name := match[1]
		if !slices.Contains(known, name) {
			t.Errorf("%s is neither in commands nor in readNoInput", name)
		}
	}
}
