package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
)

// pairedTimes is what two cases cost in the same round.
type pairedTimes struct{ before, after usage }

func (t pairedTimes) percentMore() float64 {
	return 100 * (t.after.cpu.Seconds()/t.before.cpu.Seconds() - 1)
}

// measurePair returns the round with the median difference. Both cases run at
// once on one core, because the speed of a shared machine changes by more than
// a tenth from one second to the next.
func (s *session) measurePair(d *dataset, before, after benchCase) (pairedTimes, error) {
	wrapper := onOneCore()
	rounds := make([]pairedTimes, s.rounds)
	for i := range rounds {
		var beforeErr, afterErr error
		var running sync.WaitGroup
		running.Go(func() { rounds[i].before, beforeErr = s.runOnce(d, before, nil, wrapper...) })
		running.Go(func() { rounds[i].after, afterErr = s.runOnce(d, after, nil, wrapper...) })
		running.Wait()
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return pairedTimes{}, err
		}
	}
	slices.SortFunc(rounds, func(a, b pairedTimes) int { return cmp.Compare(a.percentMore(), b.percentMore()) })
	return rounds[len(rounds)/2], nil
}

var firstAllowedCore = regexp.MustCompile(`Cpus_allowed_list:\s*(\d+)`)

// onOneCore returns a command that keeps another on one core, or nil where the
// system has none.
func onOneCore() []string {
	status, _ := os.ReadFile("/proc/self/status") // Only Linux has it.
	match := firstAllowedCore.FindSubmatch(status)
	if _, err := exec.LookPath("taskset"); err != nil || match == nil {
		return nil
	}
	return []string{"taskset", "-c", string(match[1])}
}
