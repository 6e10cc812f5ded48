package account

import (
	"sync"
	"time"
)

// progressEvery is how often Callbacks measure an activity.
const progressEvery = 250 * time.Millisecond

// Callbacks is the Observer of a Go program. It makes one call at a time, and each
// function may be nil.
type Callbacks struct {
	OnWarning  func(error)
	OnDamage   func(Damage)
	OnProgress func(Progress)

	mu   sync.Mutex
	told map[Damage]bool
}

// Warn calls OnWarning.
func (c *Callbacks) Warn(err error) {
	if c.OnWarning == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.OnWarning(err)
}

// Advise does nothing, since advice is for whoever types a command.
func (*Callbacks) Advise(error) {}

// Inform does nothing, since a program has the result.
func (*Callbacks) Inform(string) {}

// Damage calls OnDamage once for each place.
func (c *Callbacks) Damage(d Damage) {
	if c.OnDamage == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.told[d] {
		return
	}
	if c.told == nil {
		c.told = map[Damage]bool{}
	}
	c.told[d] = true
	c.OnDamage(d)
}

// Track calls OnProgress now and then, and a last time when the activity ends.
func (c *Callbacks) Track(measure func() Progress) (stop func()) {
	if c.OnProgress == nil {
		return func() {}
	}
	ended := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ticks := time.Tick(progressEvery); ; {
			select {
			case <-ticks:
				c.report(measure())
			case <-ended:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(ended)
		watcher.Wait()
		c.report(measure())
	})
}

func (c *Callbacks) report(p Progress) {
	if p.Activity == "" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.OnProgress(p)
}
