package faults

import (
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
	_, list, found := strings.Cut(help, "Available Commands:\n")
	if !found {
		t.Fatalf("the help lists no commands:\n%s", help)
	}
	list, _, _ = strings.Cut(list, "\n\n")
	for line := range strings.Lines(list) {
		name := strings.Fields(line)[0]
		if !slices.Contains(known, name) {
			t.Errorf("%s is neither in commands nor in readNoInput", name)
		}
	}
}
