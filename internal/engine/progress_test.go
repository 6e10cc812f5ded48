package engine

import "testing"

func TestWatchedProgressFollowsTheFirstOpenStage(t *testing.T) {
	var p Progress
	for _, c := range []struct {
		left [][]int
		want Snapshot
	}{
		{[][]int{{1, 2}, {0, 1}}, Snapshot{Tasks: 3, TasksDone: 1, TasksResumed: 1}},
		{[][]int{{2}, {0, 1}}, Snapshot{Tasks: 3, TasksDone: 2, TasksResumed: 1}},
		{[][]int{nil, {0, 1}}, Snapshot{Stage: 1, Tasks: 2}},
		{[][]int{nil, nil}, Snapshot{Stage: 1, Tasks: 2, TasksDone: 2}},
	} {
		c.want.Stages, c.want.Watched = 2, true
		if p.observe([]int{3, 2}, c.left); p.Snapshot() != c.want {
			t.Errorf("with %v left: %+v", c.left, p.Snapshot())
		}
	}
}
