package tally

import (
	"fmt"
	"maps"
	"testing"
	"time"
)

func TestCausesIgnoreParticulars(t *testing.T) {
	got := Causes{}
	for _, message := range []string{
		"dial tcp 192.0.2.1:80: refused", "dial tcp [2001:db8::1]:443: refused", "HTTP 503", "HTTP 429",
		`bad UTF-8 in "a\"b" at 12`, `bad UTF-8 in "c" at 1,300`,
	} {
		got.Add(message)
	}
	if want := (Causes{"dial tcp …: refused": 2, "HTTP 503": 1, "HTTP 429": 1, `bad UTF-8 in "…" at …`: 2}); !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCausesAreBounded(t *testing.T) {
	c := Causes{}
	for i := range maxCauses + 50 {
		c.Add(fmt.Sprint("x", i))
	}
	if c.Add("x0"); len(c) != maxCauses+1 || c[otherCauses] != 50 || c["x0"] != 2 {
		t.Errorf("%d causes, with %d others", len(c), c[otherCauses])
	}
}

func TestTimesWidenAndLoseNothing(t *testing.T) {
	const n = 5 * maxSteps
	var times Times
	start := time.Unix(1e9, 0)
	for i := range n {
		times.Add(start.Add(time.Duration(i) * time.Second))
	}
	var sum float64
	spans := times.Spans()
	for _, s := range spans {
		if sum += s.Amount; s.To.Before(start) || s.From.After(start.Add(n*time.Second)) {
			t.Fatalf("a step is at %v", s.From)
		}
	}
	if sum != n || len(spans) > maxSteps || len(spans) < maxSteps/2 {
		t.Errorf("%v moments in %d steps", sum, len(spans))
	}
}
