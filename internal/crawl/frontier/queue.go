package frontier

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/warcmill/warcmill/internal/content/weburl"
	"github.com/warcmill/warcmill/internal/crawl/discover"
)

// Queue is one of those that each host has. The numbers are stored.
type Queue uint8

// Urgent goes first. The others take turns, so that none waits for the backlog of another.
const (
	// Pages holds what was never fetched. It alone counts against the budgets.
	Pages Queue = iota
	// Urgent holds requisites, and redirects that are asked again with new cookies.
	Urgent
	// Polls holds the seeds, feeds and sitemaps that are due, and Rechecks the other pages.
	Polls
	Rechecks

	queues
)

var queueTables = [queues]Table{'q', 'i', 'p', 'k'}

const (
	// readAhead is how many URLs of a queue one seek brings into memory.
	readAhead = 16
	// A serial has a rank above this bit, and a running number below.
	rankBit = 48
	// positionSize is the length of the end of a key that holds a position.
	positionSize = 10
)

// position orders a queue.
type position struct {
	level  int
	serial int64
}

func (p position) before(other position) bool {
	return cmp.Or(cmp.Compare(p.level, other.level), cmp.Compare(p.serial, other.serial)) < 0
}

func positionOf(key []byte) position {
	end := key[len(key)-positionSize:]
	return position{int(binary.BigEndian.Uint16(end)), int64(binary.BigEndian.Uint64(end[2:]))}
}

func (e *Entry) position() position { return position{e.Depth + e.shift, e.serial} }

// asQueued returns all that is needed to take e out of the queue that it came from.
func (e *Entry) asQueued() *Entry {
	return &Entry{State: Queued, Depth: e.Depth, serial: e.serial, Details: Details{queue: e.queue, shift: e.shift}}
}

// cursor is the front of a queue that is not empty.
type cursor struct {
	// floor is a key at or before the first. Seeking from there passes few deleted
	// keys, however many the queue has left behind.
	floor []byte
	ahead []queued
}

type queued struct {
	url string
	position
}

// standing says where in which queue e belongs. Of one level, the lowest rank goes first.
func (e *Entry) standing() (q Queue, level, rank int) {
	switch {
	case e.HasAnswer():
		return cmp.Or(e.Repeat, Rechecks), 0, 0
	case e.Needed:
		return Urgent, 0, 0
	case e.Kind == discover.Sitemap:
		// A large index of sitemaps must not use up a budget before the links of the page.
		return Pages, e.Depth + 1, 2
	case e.Source == Redirected:
		return Pages, 0, 0
	case e.IsSeed():
		return Pages, 0, 1
	case e.Priority > 0:
		return Pages, 0, 2 + MaxPriority - e.Priority
	case e.Preferred:
		return Pages, 0, 2 + MaxPriority + e.Depth
	case e.Source == FromSitemap:
		return Pages, e.Depth, 1
	}
	return Pages, e.Depth, 0
}

func (s *Store) queueKey(h *Host, q Queue, p position) []byte {
	s.key = binary.BigEndian.AppendUint16(append(s.keyOf(queueTables[q], h.Name), 0), uint16(p.level))
	s.key = binary.BigEndian.AppendUint64(s.key, uint64(p.serial))
	return s.key
}

func (s *Store) enqueue(h *Host, e *Entry) {
	q, level, rank := e.standing()
	s.serial++
	e.queue, e.shift, e.serial = q, level-e.Depth, int64(rank)<<rankBit|s.serial
	key := s.queueKey(h, q, e.position())
	s.value = append(s.value[:0], e.URL...)
	s.fail(s.batch.Set(key, s.value, nil))
	s.count(h, q, 1)
	if h.lengths[q] == 1 {
		h.cursors[q] = &cursor{floor: slices.Clone(key)}
	}
	c := h.cursors[q]
	if c == nil {
		return
	}
	if bytes.Compare(key, c.floor) < 0 {
		c.floor = append(c.floor[:0], key...)
	}
	if n := len(c.ahead); n > 0 && e.position().before(c.ahead[n-1].position) {
		c.ahead = nil
	}
}

func (s *Store) dequeue(h *Host, e *Entry) {
	s.fail(s.batch.Delete(s.queueKey(h, e.queue, e.position()), nil))
	s.count(h, e.queue, -1)
	if h.lengths[e.queue] == 0 {
		h.cursors[e.queue] = nil
	} else if c := h.cursors[e.queue]; c != nil {
		c.ahead = slices.DeleteFunc(c.ahead, func(q queued) bool { return q.serial == e.serial })
	}
}

func (s *Store) count(h *Host, q Queue, change int64) {
	h.lengths[q] += change
	if q != Pages {
		s.free += change
	}
}

// HasFree is Host.HasFree for all hosts together.
func (s *Store) HasFree() bool { return s.free > 0 }

// isNext reports whether e still heads its queue, and so is stored as Next gave it.
func (s *Store) isNext(e *Entry) bool {
	h := s.hosts[weburl.Host(e.URL)]
	if h == nil || h.cursors[e.queue] == nil {
		return false
	}
	ahead := h.cursors[e.queue].ahead
	return len(ahead) > 0 && ahead[0].position == e.position()
}

// Level is about the depth of the host's next URL. At level 0, rank says how far that has been
// moved forward. They are a lower bound if it is not in memory.
func (h *Host) Level() (level, rank int) {
	c := h.cursors[Pages]
	if h.HasFree() || c == nil {
		return 0, 0
	}
	next := positionOf(c.floor)
	if len(c.ahead) > 0 {
		next = c.ahead[0].position
	}
	if next.level > 0 {
		return next.level, 0
	}
	return 0, int(next.serial >> rankBit)
}

// Next returns the host's next URL, from Pages only if withPages. It stays at the head
// of its queue until it is Put.
func (s *Store) Next(h *Host, withPages bool) (Entry, bool) {
	q, ok := h.nextQueue(withPages)
	if !ok {
		return Entry{}, false
	}
	if h.cursors[q] == nil {
		h.cursors[q] = &cursor{floor: slices.Clone(s.queueKey(h, q, position{}))}
	}
	c := h.cursors[q]
	if len(c.ahead) == 0 {
		s.refill(h, q)
	}
	if len(c.ahead) > 0 {
		if e, known := s.Entry(c.ahead[0].url); known && e.State == Queued {
			return e, true
		}
	}
	s.fail(errBadEntry)
	return Entry{}, false
}

func (h *Host) nextQueue(withPages bool) (Queue, bool) {
	if h.lengths[Urgent] > 0 {
		return Urgent, true
	}
	for step := range queues {
		if q := (h.lastServed + 1 + step) % queues; h.lengths[q] > 0 && (q != Pages || withPages) {
			return q, true
		}
	}
	return 0, false
}

// Served ends the turn of the queue that e was taken from.
func (h *Host) Served(e *Entry) {
	if e.queue != Urgent {
		h.lastServed = e.queue
	}
}

func (s *Store) refill(h *Host, q Queue) {
	c := h.cursors[q]
	for key, url := range s.between(c.floor, append(slices.Clone(s.keyOf(queueTables[q], h.Name)), 1)) {
		c.ahead = append(c.ahead, queued{string(url), positionOf(key)})
		if len(c.ahead) == readAhead {
			break
		}
	}
	if len(c.ahead) > 0 {
		c.floor = append(c.floor[:0], s.queueKey(h, q, c.ahead[0].position)...)
	}
}
