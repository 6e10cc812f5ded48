package jobs

import (
	"encoding/json"
	"maps"
	"reflect"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/fixture"
)

func TestJSONLD(t *testing.T) {
	const script = `<script type="application/ld+json">`
	input := archiveOf(t, fixture.Page{URL: "https://shop.test/", Body: script + `{"broken": </script>` +
		script + `{"@graph": [{"@type": ["Thing", "schema:Product"], "offers": {"@type": "Offer"}}, {"name": "x"}]}</script>` +
		script + `{"@type": "Recipe",};</script>`})
	const url = "https://shop.test/"
	product := jsonldRow{url, "Thing", []string{"Thing", "Product"}, json.RawMessage(`{"@type":["Thing","schema:Product"],"offers":{"@type":"Offer"}}`), false}
	recipe := jsonldRow{url, "Recipe", []string{"Recipe"}, json.RawMessage(`{"@type":"Recipe"}`), true}
	result := expectRows(t, JSONLD(JSONLDOptions{}), input, product, jsonldRow{url, "", []string{}, json.RawMessage(`{"name":"x"}`), false}, recipe)
	if !maps.Equal(result.Counters, map[string]int64{"broken-scripts": 1, "repaired-scripts": 1}) {
		t.Errorf("got %v", result.Counters)
	}
	type typed struct{ Type string }
	expectRows(t, JSONLD(JSONLDOptions{SchemaTypes: []string{"product,https://schema.org/Offer"}}), input, typed{"Product"})
	expectRows(t, JSONLD(JSONLDOptions{Nested: true}), input, typed{"Thing"}, typed{"Offer"}, typed{"Recipe"})
}

// itemsOf flattens decoded JSON.
func itemsOf(value any) (items []any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			items = append(items, itemsOf(element)...)
		}
	case map[string]any:
		if len(value) > 0 && (value["@graph"] == nil || value["@type"] != nil) {
			items = append(items, value)
		}
		items = append(items, itemsOf(value["@graph"])...)
	}
	return items
}

func TestJSONLDOnCorpus(t *testing.T) {
	type row struct {
		URL      string
		Item     any
		Repaired bool
	}
	compareOnCorpus(t, JSONLD(JSONLDOptions{}), func(r row) string { return r.URL }, func(p referencePage, rows []row) bool {
		var got, want []any
		for _, r := range rows {
			if !r.Repaired {
				got = append(got, r.Item)
			}
		}
		for _, script := range p.tree.Find(`script[type="application/ld+json"]`).EachIter() {
			var value any
			if json.Unmarshal([]byte(script.Text()), &value) == nil {
				want = append(want, itemsOf(value)...)
			}
		}
		return reflect.DeepEqual(got, want)
	})
}
