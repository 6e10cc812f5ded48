package archive

import (
	"github.com/warcmill/warcmill/internal/account"
	"github.com/warcmill/warcmill/warc"
)

// A habit is something that some writers do and some readers do not expect. The
// standard allows it, so it is no fault. Check counts the files that have it.
const (
	noWarcinfo    = "no leading warcinfo record"
	noFilename    = "no WARC-Filename"
	newerFields   = "WARC 1.1 fields in 1.0 records"
	responseFirst = "responses before their requests"
)

// Habits are the names of those counters, in the order for a summary.
var Habits = []string{noWarcinfo, noFilename, newerFields, responseFirst}

// habits are those of one file.
type habits struct {
	has          map[string]bool
	lastResponse string // its id
}

func (h *habits) note(rec *warc.Record) {
	kind, header := rec.Type(), rec.Header()
	switch {
	case h.has == nil:
		h.has = map[string]bool{noWarcinfo: kind != warc.TypeWarcinfo}
		h.has[noFilename] = kind == warc.TypeWarcinfo && header.Get("WARC-Filename") == ""
	case kind == warc.TypeRequest && h.lastResponse != "" && header.Get("WARC-Concurrent-To") == h.lastResponse:
		h.has[responseFirst] = true
	}
	if kind == warc.TypeResponse {
		h.lastResponse = rec.ID()
	}
	if kind == warc.TypeRevisit && rec.Version() == "WARC/1.0" && header.Get("WARC-Refers-To-Target-URI")+header.Get("WARC-Refers-To-Date") != "" {
		h.has[newerFields] = true
	}
}

func (h *habits) addTo(counters *account.Counters) {
	for habit, has := range h.has {
		if has {
			counters.Count(habit, 1)
		}
	}
}
