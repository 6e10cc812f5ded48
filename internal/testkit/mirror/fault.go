package mirror

import (
	"net/http"
	"strings"
	"time"
)

// Fault makes some replies go wrong. Its effects can be combined.
type Fault struct {
	// Key picks the requests whose key contains it; empty picks all.
	Key string
	// OnlyRanges picks only requests that have a Range header.
	OnlyRanges bool
	// Skip is how many picked requests are spared first, and Times how many
	// are hit after that. Zero Times means all of them.
	Skip, Times int

	// Status is sent in place of the file, with RetryAfter if that is set.
	Status     int
	RetryAfter string

	// Cut ends the reply after After bytes of its body. A shorter body is
	// sent whole. With a negative After, not even the head is sent.
	Cut   Cut
	After int64

	// IgnoreRange sends the whole file with 200.
	IgnoreRange bool
	// ShiftRange moves the start of a range, in Content-Range too.
	ShiftRange int64
	// MaxRange, if not zero, shortens a range to so many bytes.
	MaxRange int64
	// ChangeETag serves the file as if it had been replaced. With
	// IgnoreIfMatch, only the new ETag shows it.
	ChangeETag, IgnoreIfMatch bool
}

// Cut is a way for a reply to end early.
type Cut int

// The ways to cut a reply.
const (
	// Reset aborts the connection.
	Reset Cut = iota + 1
	// Hangup closes the connection in good order.
	Hangup
	// Stall keeps the connection open and silent until the client leaves.
	Stall
)

// Inject adds faults. A request meets the first that picks it and is not used up.
func (s *Server) Inject(faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range faults {
		s.faults = append(s.faults, &f)
	}
}

// Reset removes all faults, and clears the log and the counts.
func (s *Server) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.log, s.connections, s.maxInFlight = nil, nil, 0, s.inFlight
}

// arrive logs a request and returns its fault, which may be the zero one.
func (s *Server) arrive(r *Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = append(s.log, r)
	s.inFlight++
	s.maxInFlight = max(s.maxInFlight, s.inFlight)
	if limit := s.opts.RequestsPerSecond; limit > 0 {
		for len(s.admitted) > 0 && time.Since(s.admitted[0]) >= time.Second {
			s.admitted = s.admitted[1:]
		}
		if len(s.admitted) >= limit {
			return Fault{Status: http.StatusForbidden}
		}
		s.admitted = append(s.admitted, time.Now())
	}
	for _, f := range s.faults {
		switch {
		case f.Times < 0, !strings.Contains(r.Key, f.Key), f.OnlyRanges && r.Range == "":
			continue
		case f.Skip > 0:
			f.Skip--
			continue
		case f.Times == 1:
			f.Times = -1
		case f.Times > 1:
			f.Times--
		}
		return *f
	}
	return Fault{}
}
