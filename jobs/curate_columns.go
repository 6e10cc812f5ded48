package jobs

import (
	"slices"
	"strconv"
	"time"

	"github.com/warcmill/warcmill/jobs/internal/quality"
	"github.com/warcmill/warcmill/mapreduce"
)

type curateRow struct {
	ID, URL         string
	Date            time.Time
	Crawl, Language string
	LanguageScore   *float64
	Text            []byte
	Tokens          *int64
	ClusterSize     int
	// Further are the reason, the signals and the signature, as far as they are written.
	Further mapreduce.Cells
	mapreduce.Location
}

var curateColumns = []mapreduce.Column{
	{Name: "id", Doc: "the id of the captured record"},
	{Name: "url", Doc: "the page"},
	{Name: "date", Doc: "the time of capture"},
	{Name: "crawl", Doc: "the crawl that the archive's path names, such as CC-MAIN-2025-05"},
	{Name: "language", Doc: "in ISO 639-3, such as eng; empty if unknown"},
	{Name: "language_score", Doc: "how sure detection is of it, from 0 to 1"},
	{Name: "text", Doc: "what the steps have left of the text"},
	{Name: "tokens", Doc: "how many of GPT-2's tokens that has"},
	{Name: "cluster_size", Doc: "how many similar documents it stands for, itself included"},
}

const (
	reasonColumn    = "reason"
	signatureColumn = "minhash"
)

// A documentValue is something that --keep can name, and perhaps a column.
type documentValue struct {
	name, doc string
	// kind is a Type of mapreduce.InputColumn.
	kind string
	// of returns "" for a null.
	of func(*CurateDocument) string
}

func formatFloat(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }

func (c *curator) documentValues() []documentValue {
	values := []documentValue{
		{name: "id", kind: "string", of: func(d *CurateDocument) string { return d.ID }},
		{name: "url", kind: "string", of: func(d *CurateDocument) string { return d.URL }},
		{name: "date", kind: "time", of: func(d *CurateDocument) string {
			if d.Date.IsZero() {
				return ""
			}
			return d.Date.Format(time.RFC3339Nano)
		}},
		{name: "crawl", kind: "string", of: func(d *CurateDocument) string { return d.Crawl }},
		{name: "language", kind: "string", of: func(d *CurateDocument) string { return d.Language }},
		{name: "text", kind: "string", of: func(d *CurateDocument) string { return string(d.Text) }},
	}
	if c.has(stepLanguage) || c.columns.languageScore != "" {
		values = append(values, documentValue{name: "language_score", kind: "float", of: func(d *CurateDocument) string {
			if !d.hasLanguageScore {
				return ""
			}
			return formatFloat(d.LanguageScore)
		}})
	}
	if c.has(stepTokens) {
		values = append(values, documentValue{name: "tokens", kind: "int", of: func(d *CurateDocument) string { return strconv.FormatInt(c.tokensOf(d), 10) }})
	}
	return values
}

// signalValues are null in a document that was dropped before their step.
func (c *curator) signalValues() (values []documentValue) {
	if c.has(stepQuality) {
		for i, signal := range quality.Signals {
			v := documentValue{name: signal.Name, doc: signal.Doc, kind: "float", of: func(d *CurateDocument) string {
				if d.signals == nil {
					return ""
				}
				return formatFloat(d.signals[i])
			}}
			if signal.IsCount {
				v.kind = "int"
			}
			values = append(values, v)
		}
	}
	if c.has(stepClassify) {
		values = append(values, documentValue{name: "classifier_score", doc: "how likely the classifier finds the wanted labels", kind: "float", of: func(d *CurateDocument) string {
			if d.classifierScore == nil {
				return ""
			}
			return formatFloat(*d.classifierScore)
		}})
	}
	return values
}

func (c *curator) resultColumns() []mapreduce.Column {
	columns := slices.Clone(curateColumns)
	if c.options.KeepRejected {
		columns = append(columns, mapreduce.Column{Name: reasonColumn, Doc: "why the document was dropped; empty if it was kept"})
	}
	types := map[string]mapreduce.ColumnType{"int": mapreduce.Int, "float": mapreduce.Float}
	for _, v := range c.signals {
		columns = append(columns, mapreduce.Column{Name: v.name, Doc: v.doc, Type: types[v.kind]})
	}
	if c.has(stepDedup) {
		columns = append(columns, mapreduce.Column{Name: signatureColumn, Doc: "the signature that --against reads"})
	}
	return append(columns, locationColumns()...)
}

// rowOf returns the row of a document that is kept, as far as is known yet.
func (c *curator) rowOf(t *mapreduce.Task, d *CurateDocument) curateRow {
	row := curateRow{ID: d.ID, URL: d.URL, Date: d.Date, Crawl: d.Crawl, Language: d.Language, Text: d.Text, ClusterSize: 1}
	if d.hasLanguageScore || d.LanguageScore != 0 {
		row.LanguageScore = &d.LanguageScore
	}
	if c.has(stepTokens) {
		row.Tokens = new(c.tokensOf(d))
	}
	if c.options.KeepRejected {
		row.Further = append(row.Further, "")
	}
	for _, v := range c.signals {
		row.Further = append(row.Further, v.of(d))
	}
	if c.has(stepDedup) {
		row.Further = append(row.Further, "")
	}
	if d.signature != nil {
		row.Further[len(row.Further)-1] = d.signature.String()
	}
	row.Location = t.Location()
	return row
}

// reject is for a row that is written although it is dropped. It loses its signature,
// since the corpus does not hold it.
func (c *curator) reject(row *curateRow, reason string) {
	row.Further[0] = reason
	if c.has(stepDedup) {
		row.Further[len(row.Further)-1] = ""
	}
}
