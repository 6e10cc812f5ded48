package table

import (
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

func TestPackedRowsComeBackAsTheyWere(t *testing.T) {
	testenv.Slow(t)
	rows, _ := randomRows(2000)
	unpacked := make([]Cell, len(everyType))
	for _, row := range rows {
		Unpack(unpacked, everyType, Pack(nil, everyType, row))
		want := write(t, Arrow, everyType, Options{}, row)
		if got := write(t, Arrow, everyType, Options{}, unpacked); got != want {
			t.Fatalf("%v came back as %v", row, unpacked)
		}
	}
}
