package account

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func TestOptionsAreSpelledForTheReader(t *testing.T) {
	inner := Usagef("{max-files} %q is more than %s allows: %w", "{crawl}", Option("tmp-dir"), fs.ErrExist)
	err := errors.Join(fmt.Errorf("a: %w", Errorf("{output}: %w", inner)), Halt(Errorf("b ({strict})")))
	if got, want := err.Error(), `a: Output: MaxFiles "{crawl}" is more than TempDir allows: file already exists`+"\nb (Strict)"; got != want {
		t.Errorf("for Go it is %q", got)
	}
	if got, want := WithFlags(err), `a: -o: --max-files "{crawl}" is more than --tmp-dir allows: file already exists`+"\nb (--strict)"; got != want {
		t.Errorf("with flags it is %q", got)
	}
	if !IsUsage(err) || !errors.Is(err, fs.ErrExist) || IsUsage(Halt(fs.ErrExist)) {
		t.Error("a class or a cause is lost")
	}
}

func TestWhenToGiveUp(t *testing.T) {
	outage := errors.New("500")
	for name, c := range map[string]struct {
		outcome func(i int) error
		stopsAt int
	}{
		"an outage":              {func(int) error { return outage }, 16},
		"missing files":          {func(int) error { return fs.ErrNotExist }, 0},
		"files of another kind":  {func(int) error { return fmt.Errorf("a: %w", Isolated(outage)) }, 0},
		"a success now and then": {func(i int) error { return map[bool]error{true: outage}[i%16 != 0] }, 0},
		"an outage and missing":  {func(i int) error { return []error{outage, fs.ErrNotExist}[i%2] }, 32},
		"a quota":                {func(int) error { return syscall.EDQUOT }, 1},
		"a file too large":       {func(int) error { return syscall.EFBIG }, 1},
		"a full disk":            {func(int) error { return syscall.ENOSPC }, 1},
		"a halt":                 {func(int) error { return Halt(outage) }, 1},
	} {
		failures := Failures{Observer: Silent{}, Total: 100, Noun: "file"}
		stoppedAt := 0
		for i := 1; i <= failures.Total && stoppedAt == 0; i++ {
			if failures.Note(c.outcome(i)) != nil {
				stoppedAt = i
			}
		}
		if stoppedAt != c.stopsAt || stoppedAt == 0 && !IsPartial(failures.Err()) {
			t.Errorf("%s: stopped at %d with %v", name, stoppedAt, failures.Err())
		}
	}
}

func TestDamageIsListedUpToALimitInEachFile(t *testing.T) {
	var log Log
	for _, file := range []string{"a", "b"} {
		for i := range MaxListed + 5 {
			if err := (Policy{Observer: Silent{}}).PassOver(&log, Damage{File: file, Offset: int64(i)}); err != nil {
				t.Fatal(err)
			}
		}
		if last := log.Damage[len(log.Damage)-1]; last.File != file || !strings.Contains(last.Cause, "only counted") {
			t.Errorf("the last is %+v", last)
		}
	}
	if len(log.Damage) != 2*MaxListed || log.Counters.Damaged != 2*MaxListed+10 {
		t.Errorf("%d are listed of %d", len(log.Damage), log.Counters.Damaged)
	}
}
