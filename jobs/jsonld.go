package jobs

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/jobs/internal/jsonld"
	"github.com/warcmill/warcmill/mapreduce"
	"github.com/warcmill/warcmill/page"
)

// JSONLDOptions are the options of [JSONLD].
type JSONLDOptions struct {
	SchemaTypes []string `flag:"schema-type" doc:"only items of these types, such as Recipe or Product,Offer"`
	Nested      bool     `doc:"also list the typed objects inside items, such as a product's offers"`
}

type jsonldRow struct {
	URL      string          `doc:"the page"`
	Type     string          `doc:"the item's first type, or the first that --schema-type names"`
	Types    []string        `doc:"all of its types, without the prefix of schema.org"`
	Item     json.RawMessage `doc:"the item"`
	Repaired bool            `doc:"whether its script was not valid JSON as written"`
}

// JSONLD lists the structured data in each page's JSON-LD.
func JSONLD(defaults JSONLDOptions) *mapreduce.Job {
	spec := mapreduce.Spec{
		Name: "jsonld",
		Doc: `List the schema.org items in JSON-LD scripts.

Lists and @graph are flattened to a row for each item. Common slips, such as a
spare comma, are repaired and flagged; a script beyond repair is counted and left
out. Input is WARC.`,
		Example: `warcmill run jsonld crawl/ --schema-type Recipe -o recipes.jsonl
warcmill run jsonld crawl/ --schema-type Offer --nested -o offers.parquet`,
		Version: 1,
	}
	return mapreduce.WithOptions(spec, defaults, buildJSONLD)
}

func buildJSONLD(spec mapreduce.Spec, o JSONLDOptions) (*mapreduce.Job, error) {
	wanted, finders := listed(o.SchemaTypes), perWorker(jsonld.Finder{})
	isWanted := func(name string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(jsonld.TypeName(w), name) })
	}
	walk := jsonld.Value.WalkItems
	if o.Nested {
		walk = jsonld.Value.WalkObjects
	}
	return mapreduce.Extract(spec, mapreduce.Pages(page.HTML), func(t *mapreduce.Task, p *page.Page, emit func(jsonldRow)) error {
		if skipUnlessHTML(t, p) {
			return nil
		}
		return p.ViewHTML(func(html []byte) {
			finders(t).WalkBlocks(html, func(block jsonld.Block) {
				if block.Value == nil {
					t.Count("broken-scripts", 1)
				} else if block.Repaired {
					t.Count("repaired-scripts", 1)
				}
				walk(block.Value, func(item jsonld.Value) {
					row := jsonldRow{URL: p.URL(), Types: item.Types(), Item: json.RawMessage(item), Repaired: block.Repaired}
					if i := slices.IndexFunc(row.Types, isWanted); i >= 0 {
						row.Type = row.Types[i]
					} else if len(wanted) > 0 || o.Nested {
						return
					}
					emit(row)
				})
			})
		})
	}), nil
}
