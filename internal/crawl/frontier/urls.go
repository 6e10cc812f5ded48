package frontier

import (
	"encoding/binary"
	"iter"
	"maps"
	"time"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// Totals returns the number of URLs in each state.
func (s *Store) Totals() Counts { return s.totals }

// Statuses returns the number of URLs with a record, by HTTP status. It is nil for
// a large View.
func (s *Store) Statuses() map[int]int64 { return maps.Clone(s.statuses) }

func (s *Store) countStatus(e *Entry, change int64) {
	if e.State != Fetched && e.State != Archived {
		return
	}
	s.statuses[e.Status] += change
	if s.statuses[e.Status] == 0 {
		delete(s.statuses, e.Status)
	}
}

// Entry returns what is known of a URL.
func (s *Store) Entry(url string) (e Entry, known bool) {
	if s.seen != nil && !s.seen.mayHold(url) {
		return e, false
	}
	value, ok := s.Get(urls, url)
	e.URL = url
	return e, ok && s.decode(value, e.fields)
}

// EntriesAfter yields the entries whose URLs sort after url, with the same rules as Scan.
func (s *Store) EntriesAfter(url string) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for key, value := range s.ScanAfter(urls, url) {
			if e := (Entry{URL: string(key)}); !s.decode(value, e.fields) || !yield(e) {
				return
			}
		}
	}
}

// Add queues a URL that is new, and reports whether it was. One that is known takes
// what is better in e. If that is a shorter way to a page whose links were read, the page becomes Unread.
func (s *Store) Add(e Entry) bool {
	if e.isOrdinary() && s.seen.isRecent(&e, false) {
		return false
	}
	old, known := s.Entry(e.URL)
	if !known {
		s.put(nil, &e)
		return true
	}
	better := old
	if better.learn(&e) {
		s.noteNearer(&old, &better)
		s.put(&old, &better)
	}
	return false
}

// IsRepeat reports whether a URL that belongs to another Store has lately been found in
// a way that is no worse. If not, it notes e.
func (s *Store) IsRepeat(e *Entry) bool { return e.isOrdinary() && s.seen.isRecent(e, true) }

// isOrdinary is false for a finding that may move its URL forward.
func (e *Entry) isOrdinary() bool { return !e.Preferred && e.Priority == 0 }

func (s *Store) noteNearer(was, now *Entry) {
	leadsFurther := now.distance() < was.distance() || now.Needed && !was.Needed
	if leadsFurther && now.HasAnswer() && now.State != Archived {
		s.Set(unread, now.URL, nil)
		if !s.mayHaveUnread || now.URL < s.unreadFloor {
			s.unreadFloor = now.URL
		}
		s.mayHaveUnread = true
	}
}

// NextUnread returns a page whose links must be read again. It stays until it is marked as read.
func (s *Store) NextUnread() (Entry, bool) {
	if !s.mayHaveUnread {
		return Entry{}, false
	}
	for url := range s.between([]byte(string(unread)+s.unreadFloor), []byte{byte(unread) + 1}) {
		s.unreadFloor = string(url)
		return s.Entry(s.unreadFloor)
	}
	s.mayHaveUnread = false
	return Entry{}, false
}

// Unread returns the first few of the pages that NextUnread would give.
func (s *Store) Unread(most int) (entries []Entry) {
	var urls []string
	for url := range s.between([]byte(string(unread)+s.unreadFloor), []byte{byte(unread) + 1}) {
		urls = append(urls, string(url))
		if len(urls) == most {
			break
		}
	}
	for _, url := range urls {
		if e, known := s.Entry(url); known {
			entries = append(entries, e)
		}
	}
	if len(urls) > 0 {
		s.unreadFloor = urls[0]
	}
	return entries
}

// MarkRead leaves a page unread if a still shorter way to it was found since e was.
func (s *Store) MarkRead(e *Entry) {
	if now, _ := s.Entry(e.URL); now.distance() >= e.distance() {
		s.Delete(unread, e.URL)
	}
}

// Put replaces what is known of a URL. If it is Queued, it goes behind the URLs of
// its kind. What Add has learned since Next returned e is kept.
func (s *Store) Put(e Entry) {
	if s.isNext(&e) {
		s.put(e.asQueued(), &e) // This spares most requests a read.
		return
	}
	old, known := s.Entry(e.URL)
	if !known {
		s.put(nil, &e)
		return
	}
	// Every change to a queued URL gives it a new serial.
	if hasChangedSinceNext := e.serial != 0 && e.serial != old.serial; hasChangedSinceNext {
		asRead := e
		e.learn(&old)
		e.Listing = old.Listing
		s.noteNearer(&asRead, &e)
	}
	s.put(&old, &e)
}

// Remove forgets a URL that has had no answer. e must be as it is stored.
func (s *Store) Remove(e *Entry) {
	s.leave(s.Host(weburl.Host(e.URL)), e)
	s.Delete(urls, e.URL)
	s.Delete(unread, e.URL)
}

func (s *Store) put(old, e *Entry) {
	h := s.Host(weburl.Host(e.URL))
	s.Touch(h)
	if old == nil {
		s.seen.add(e.URL)
	} else {
		s.leave(h, old)
	}
	h.Counts[e.State]++
	s.totals[e.State]++
	s.countStatus(e, 1)
	e.serial, e.queue, e.shift = 0, Pages, 0
	if e.State == Queued {
		e.Watch.Due = time.Time{}
		s.enqueue(h, e)
	} else {
		e.Repeat = Pages
	}
	if !e.Watch.Due.IsZero() {
		s.Set(dues, dueKey(e), nil)
	}
	s.Set(urls, e.URL, s.encode(e.fields))
}

// leave takes an entry out of the counts and queues.
func (s *Store) leave(h *Host, e *Entry) {
	s.Touch(h)
	h.Counts[e.State]--
	s.totals[e.State]--
	s.countStatus(e, -1)
	if e.State == Queued {
		s.dequeue(h, e)
	}
	if !e.Watch.Due.IsZero() {
		s.Delete(dues, dueKey(e))
	}
}

func dueKey(e *Entry) string {
	return string(append(binary.BigEndian.AppendUint64(nil, uint64(e.Watch.Due.UnixMicro())), e.URL...))
}

// ByDue yields the entries that have a Watch.Due, the earliest first, with the same rules
// as Scan. It begins after last, unless that is the zero Entry.
func (s *Store) ByDue(last Entry) iter.Seq[Entry] {
	var start string
	if last.URL != "" {
		start = dueKey(&last)
	}
	return func(yield func(Entry) bool) {
		for key := range s.ScanAfter(dues, start) {
			e, known := s.Entry(string(key[min(len(key), 8):]))
			if !known || dueKey(&e) != string(key) {
				s.fail(errBadEntry)
				return
			}
			if !yield(e) {
				return
			}
		}
	}
}
