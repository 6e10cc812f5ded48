package engine

import (
	"testing"

	"github.com/warcmill/warcmill/internal/account"
)

func TestWatchedProgressFollowsTheFirstOpenStage(t *testing.T) {
	const reducing = "reducing (1 of 1)"
	var p progress
	for _, c := range []struct {
		left [][]int
		want account.Progress
	}{
		{[][]int{{1, 2}, {0, 1}}, account.Progress{Activity: "reading", Total: 3, Done: 1, Resumed: 1, Detail: "1/3 tasks"}},
		{[][]int{{2}, {0, 1}}, account.Progress{Activity: "reading", Total: 3, Done: 2, Resumed: 1, Detail: "2/3 tasks"}},
		{[][]int{nil, {0, 1}}, account.Progress{Activity: reducing, Total: 2, Detail: "0/2 tasks"}},
		{[][]int{nil, nil}, account.Progress{Activity: reducing, Total: 2, Done: 2, Detail: "2/2 tasks"}},
	} {
		p.observe([]int{3, 2}, c.left)
		if got := p.measure(); got != c.want {
			t.Errorf("with %v left: %+v", c.left, got)
		}
	}
}
