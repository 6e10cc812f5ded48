package archive

import (
	"errors"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/internal/decode/fieldvalue"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/warc"
)

type listRow struct {
	mapreduce.Location
	Type, URL string
	Date      time.Time
	// Status is a run-time cell, because those can be null.
	Status mapreduce.Cells
	Mime   string
}

// List returns the job that lists records.
func List() *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "ls",
		Doc: `List the records of archives.

Every record is read whole and its checksum verified.`,
		Example: `warcmill ls crawl.warc.gz
warcmill ls crawl/ --status 404 --format csv`,
		Version: 1,
		Columns: []mapreduce.Column{
			{Name: "file"}, {Name: "offset"}, {Name: "length"},
			{Name: "type", Doc: "WARC-Type"},
			{Name: "url", Doc: "WARC-Target-URI"},
			{Name: "date", Doc: "WARC-Date"},
			{Name: "status", Doc: "the HTTP status, if the record holds a response", Type: mapreduce.Int},
			{Name: "mime", Doc: "the media type of the response, or else of the record"},
		},
	}
	return mapreduce.Extract(spec, mapreduce.Records(), func(t *mapreduce.Task, rec *warc.Record, emit func(listRow)) error {
		row := listRow{Type: string(rec.Type()), URL: rec.URL(), Date: rec.Date()}
		switch resp, err := rec.Response(); {
		case err == nil:
			row.Status, row.Mime = mapreduce.Cells{strconv.Itoa(resp.Status())}, resp.MediaType()
		case errors.Is(err, warc.ErrNotHTTP):
			row.Mime = fieldvalue.MediaType(rec.Header().Get("Content-Type"))
		default:
			return err
		}
		row.Location = t.Location()
		emit(row)
		return nil
	})
}
