package console

import (
	"bytes"
	"io"
	"testing"
	"time"

	"github.com/warcmill/warcmill/internal/account"
)

func TestRateLeavesOutResumedWork(t *testing.T) {
	start := time.Unix(0, 0)
	m := meter{started: start}
	got := m.describe(account.Progress{Activity: "reading", Done: 500e6, Resumed: 400e6, Total: 2000e6, Bytes: true, Detail: "1/4 tasks"}, start.Add(10*time.Second), 8)
	if want := "reading  [==      ]  25%  500 MB  10 MB/s  2 min left  1/4 tasks"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	got = m.describe(account.Progress{Activity: "reducing", Done: 1, Total: 4}, start.Add(12*time.Second), 0)
	if want := "reducing  25%  6.0 s left"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBarGivesWayToNoticesAndData(t *testing.T) {
	var screen bytes.Buffer
	c := &Console{w: &screen, width: func() int { return 5 }}
	bar := func() { c.drawBar(&meter{}, account.Progress{Activity: "reading"}) }
	bar()
	c.Notice("a\x1b[2Jb")
	bar()
	_, _ = io.WriteString(c.Share(&screen), "half a ")
	bar()
	_, _ = io.WriteString(c.Share(&screen), "row\n")
	const drawn, cleared = "\rread\x1b[K", "\r\x1b[K"
	if want := drawn + cleared + `warcmill: a\x1b[2Jb` + "\n" + drawn + cleared + "half a row\n"; screen.String() != want {
		t.Errorf("got %q, want %q", &screen, want)
	}
}
