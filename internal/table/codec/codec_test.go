package codec

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

type sample struct {
	Text  string
	Int   int64
	List  []string
	Float float64
	Uint  uint64
	Time  time.Time
	Pair  [2]int8
}

func compareSamples(a, b sample) int {
	return cmp.Or(strings.Compare(a.Text, b.Text), cmp.Compare(a.Int, b.Int), slices.Compare(a.List, b.List),
		cmp.Compare(a.Float, b.Float), cmp.Compare(a.Uint, b.Uint), a.Time.Compare(b.Time), slices.Compare(a.Pair[:], b.Pair[:]))
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomSample(r *rand.Rand) sample {
	text := func() string {
		return pick(r, "", "\x00", "\x00\x00", "\x00\x01", "\x00\xff", "a", "a\x00", "ab", "\xff")
	}
	return sample{
		Text:  text(),
		Int:   pick(r, math.MinInt64, -257, -256, -2, -1, 0, 1, 255, 256, math.MaxInt64, r.Int64()>>r.IntN(64)),
		List:  pick(r, nil, []string{text()}, []string{text(), text()}),
		Float: pick(r, math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 1e-300, 2, math.Inf(1)),
		Uint:  pick[uint64](r, 0, 1<<63, math.MaxUint64),
		Time:  pick(r, time.Time{}, time.Unix(-1, 5).UTC(), time.Unix(1700000000, 0).UTC()),
		Pair:  [2]int8{int8(r.IntN(3) - 1), int8(r.IntN(3) - 1)},
	}
}

func TestBytesSortAsValuesAndDecodeToThem(t *testing.T) {
	c, err := For[sample]()
	if err != nil {
		t.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 50000 {
		a, b := randomSample(r), randomSample(r)
		// A common start lets the later fields decide.
		for i := range r.IntN(7) {
			reflect.ValueOf(&b).Elem().Field(i).Set(reflect.ValueOf(a).Field(i))
		}
		ea, eb := c.Append(nil, a), c.Append(nil, b)
		if got, want := bytes.Compare(ea, eb), compareSamples(a, b); got != want {
			t.Fatalf("%+v and %+v compare as %d, want %d", a, b, got, want)
		}
		da, db := c.Decode(ea), c.Decode(eb)
		if compareSamples(a, da) != 0 || compareSamples(b, db) != 0 {
			t.Fatalf("%+v and %+v decode to %+v and %+v", a, b, da, db)
		}
	}
}

func TestStoredEncodingIsFixed(t *testing.T) {
	c, _ := For[sample]()
	got := c.Append(nil, sample{"a\x00", -2, []string{"b"}, 1, 256, time.Unix(1, 0), [2]int8{0, -1}})
	want := "6100ff0001" + "7efe" + "0162000100" + "bff0000000000000" + "820100" + "810180" + "807f"
	if hex.EncodeToString(got) != want {
		t.Errorf("got %x, want %s", got, want)
	}
}

func errorOf[T any]() error {
	_, err := For[T]()
	return err
}

func TestTypesThatWouldLoseDataAreRefused(t *testing.T) {
	type tree struct{ Children []tree }
	for want, err := range map[string]error{
		"not exported":     errorOf[struct{ _ int }](),
		"contains itself":  errorOf[tree](),
		"cannot be stored": errorOf[struct{ M map[string]int }](),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
