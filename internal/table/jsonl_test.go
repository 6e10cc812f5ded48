package table

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestALineDoesNotDependOnTheOneBefore(t *testing.T) {
	columns := []Column{
		{Name: "a", Type: String}, {Name: "b", Type: Int}, {Name: "c", Type: String},
		{Name: "d", Type: Bool}, {Name: "e", Type: String}, {Name: "f", Type: Int},
	}
	texts := []string{"", "x", "xy", "ul", `"`, `\"`, "\xff", "\uFFFD", "é", strings.Repeat("long", maxReusedLine/4)}
	rng, e, row := rand.New(rand.NewPCG(1, 2)), newJSONLEncoder(columns), make([]Cell, len(columns))
	for range 50000 {
		for range rng.IntN(4) {
			row[rng.IntN(len(row))] = Cell{Null: rng.IntN(8) == 0, Int: rng.Int64N(3) * 50, Text: []byte(texts[rng.IntN(len(texts))])}
		}
		before := []byte(texts[rng.IntN(len(texts))])
		if got, want := e.appendRow(bytes.Clone(before), row), newJSONLEncoder(columns).appendRow(before, row); !bytes.Equal(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
