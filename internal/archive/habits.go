package archive

import "github.com/warcmill/warcmill/warc"

const (
	noWarcinfo = iota
	noFilename
	newerFields
	responseFirst
)

// Habits are what some writers do and some readers do not expect. The standard
// allows them, so they are counted and are no faults.
var Habits = [...]string{
	noWarcinfo:    "no leading warcinfo record",
	noFilename:    "no WARC-Filename",
	newerFields:   "WARC 1.1 fields in 1.0 records",
	responseFirst: "responses before their requests",
}

// habits are those of one file.
type habits struct {
	has          [len(Habits)]bool
	started      bool
	lastResponse string // its id
}

func (h *habits) note(rec *warc.Record) {
	kind, header := rec.Type(), rec.Header()
	switch {
	case !h.started:
		h.started = true
		h.has[noWarcinfo] = kind != warc.TypeWarcinfo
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

func (h *habits) addTo(counts *Counts) {
	for i, has := range h.has {
		if has {
			counts.Habits[i].Add(1)
		}
	}
}
