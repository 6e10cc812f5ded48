package engine_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
	"github.com/warcmill/warcmill/mapreduce"
)

type largeOptions struct {
	Words   mapreduce.File
	Domains []string `option:"domains"`
}

// withLargeOptions has two objects beside its plan.
func withLargeOptions() *mapreduce.Job {
	o := largeOptions{Words: mapreduce.File{Name: "words", Data: bytes.Repeat([]byte("word\n"), 20_000)}}
	for i := range 2000 {
		o.Domains = append(o.Domains, fmt.Sprintf("*.%d.a-rather-long-name-for-a-site.example", i))
	}
	return mapreduce.WithOptions(mapreduce.Spec{Name: "urls"}, o, func(mapreduce.Spec, largeOptions) (*mapreduce.Job, error) { return pageURLs, nil })
}

func TestFaultAtEveryOperationWithSideObjects(t *testing.T) {
	testenv.Slow(t)
	for _, result := range []string{"out", "out.csv"} {
		for mode, f := range map[string][2]bool{"death": {false, true}, "lost reply": {true, false}} {
			t.Run(result+"/"+mode, func(t *testing.T) {
				t.Parallel()
				tr := newTrial(t, withLargeOptions(), result)
				want := tr.undisturbed(t)
				for at := 1; tr.strikeAndResume(t, &fault{at: at, takesEffect: f[0], lasts: f[1]}, want); at++ {
					if at > 1000 {
						t.Fatal("the operations do not end")
					}
				}
			})
		}
	}
}

func TestAnUnfinishedPlanAlwaysHasItsSideObjects(t *testing.T) {
	tr := newTrial(t, withLargeOptions(), "out")
	dir := t.TempDir()
	// Parts are published side by side, so the hook is called concurrently.
	var checked atomic.Int64
	_, err := tr.run(dir, func(op, name string, do func() error) error {
		if fileExists(filepath.Join(dir, "out/_run/plan.json")) && !fileExists(filepath.Join(dir, "out/_SUCCESS")) {
			checked.Add(1)
			if side, err := os.ReadDir(filepath.Join(dir, "out/_run/side")); len(side) != 2 {
				t.Errorf("before %s of %s, there are %v, %v", op, name, side, err)
			}
		}
		return do()
	})
	if err != nil || checked.Load() == 0 {
		t.Errorf("%d operations were checked: %v", checked.Load(), err)
	}
}
