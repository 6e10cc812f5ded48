package ordered

// Queue computes values in the background, and hands them out in the order in
// which they were added. Its caller bounds how many wait. It is for one goroutine.
type Queue[T any] struct {
	slots   chan struct{}
	results []chan T
	// lastStarted is closed once the latest work has a slot.
	lastStarted chan struct{}
}

// NewQueue returns a Queue that computes so many values at once.
func NewQueue[T any](workers int) *Queue[T] {
	q := &Queue[T]{slots: make(chan struct{}, workers), lastStarted: make(chan struct{})}
	close(q.lastStarted)
	return q
}

// Add returns at once. The work starts after all that was added before it has.
func (q *Queue[T]) Add(work func() T) {
	earlier := q.lastStarted
	started := make(chan struct{})
	result := make(chan T, 1)
	q.lastStarted = started
	q.results = append(q.results, result)
	go func() {
		<-earlier
		q.slots <- struct{}{}
		close(started)
		result <- work()
		<-q.slots
	}()
}

// Len returns the number of values that have been added and not yet taken.
func (q *Queue[T]) Len() int { return len(q.results) }

// Next waits for the oldest value. The Queue must not be empty.
func (q *Queue[T]) Next() T {
	oldest := q.results[0]
	q.results = q.results[1:]
	return <-oldest
}
