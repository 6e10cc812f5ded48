package engine

import (
	"fmt"
	"sync"

	"github.com/warcmill/warcmill/internal/rundir"
)

// capturesToCompare is how many of an input's first captures stand for it. A
// WET leaves out those without text, so one would not do.
const capturesToCompare = 8

// twins notices a WARC beside its own WAT or WET.
type twins struct {
	mu   sync.Mutex
	seen map[uint64]*rundir.Input
}

func (t *twins) add(in rundir.Input) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen == nil {
		t.seen = map[uint64]*rundir.Input{}
	}
	for _, id := range in.Captures {
		if other := t.seen[id]; other != nil && other.Kind != in.Kind {
			return &haltError{fmt.Errorf("%s (%s) and %s (%s) hold the same pages, which would count twice; give only one kind",
				other.Name, other.Kind, in.Name, in.Kind)}
		}
		t.seen[id] = &in
	}
	return nil
}
