package inflate

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/warcmill/warcmill/internal/testkit/testenv"
)

const plenty = 1 << 18

func mustDecode(t *testing.T, member, want []byte, readSize, room int) {
	t.Helper()
	if got, err := decode(&pieces{member, readSize}, room); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("reads of %d, room for %d: got %d bytes and %v, want %d", readSize, room, len(got), err, len(want))
	}
}

func TestEveryLevel(t *testing.T) {
	rng := seeded(1)
	inputs := [][]byte{nil, {0}, prose(rng, 300), prose(rng, 400_000), noise(rng, 200_000), make([]byte, 300_000)}
	for level := gzip.HuffmanOnly; level <= gzip.BestCompression; level++ {
		var file []byte
		for _, input := range inputs {
			file = append(file, compress(t, input, level)...)
		}
		eachLoop(t, func(t *testing.T) { mustDecode(t, file, slices.Concat(inputs...), plenty, plenty) })
	}
}

func TestRandomCodes(t *testing.T) {
	testenv.Slow(t)
	eachLoop(t, func(t *testing.T) {
		for seed := range 150 {
			rng := seeded(seed)
			member, _ := randomMember(rng, 1+rng.IntN(80_000))
			if err := agree(t, member, 1<<rng.IntN(18), 1<<rng.IntN(18)); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	})
}

func TestEveryLengthAndDistance(t *testing.T) {
	rng := seeded(1)
	e := newEncoder()
	e.stored(noise(rng, Window))
	e.fixed()
	for dist := 1; dist <= Window; dist++ {
		e.match(3+dist%7, dist)
		if dist <= 70 || dist >= 255 && dist <= 260 || dist == Window {
			for length := 3; length <= 258; length++ {
				e.literals(noise(rng, min(dist, 8)+length%2))
				e.match(length, dist)
			}
		}
	}
	e.endBlock()
	member := e.finish()
	eachLoop(t, func(t *testing.T) {
		mustDecode(t, member, e.plain, plenty, plenty)
		mustDecode(t, member, e.plain, plenty, 333)
	})
}

// sparse returns size code lengths, zero but for those given.
func sparse(size int, given map[int]int) []int {
	lengths := make([]int, size)
	for symbol, length := range given {
		lengths[symbol] = length
	}
	return lengths
}

// The widest match there is takes 48 bits, which is all that a refill allows.
func TestWidestMatches(t *testing.T) {
	litLen, dist := sparse(286, map[int]int{256: 15, 284: 15}), sparse(30, map[int]int{28: 15, 29: 15})
	for i := range 14 {
		litLen[i], dist[i] = i+1, i+1
	}
	rng := seeded(1)
	e := newEncoder()
	e.stored(noise(rng, Window))
	e.dynamic(litLen, dist)
	for range 2000 {
		e.match(227+rng.IntN(31), Window-rng.IntN(Window/2))
		e.literals([]byte{byte(rng.IntN(14))}[:rng.IntN(2)])
	}
	e.endBlock()
	member := e.finish()
	eachLoop(t, func(t *testing.T) { mustDecode(t, member, e.plain, plenty, plenty) })
}

func TestEveryBufferEdge(t *testing.T) {
	testenv.Slow(t)
	eachLoop(t, func(t *testing.T) {
		for seed := range 4 {
			member, plain := randomMember(seeded(seed), 1200)
			for room := 1; room <= len(plain)+outMargin+1; room++ {
				mustDecode(t, member, plain, plenty, room)
			}
			for readSize := 1; readSize <= len(member); readSize++ {
				mustDecode(t, member, plain, readSize, 2000)
			}
		}
	})
}

func TestEveryCut(t *testing.T) {
	first, firstPlain := randomMember(seeded(1), 900)
	text := prose(seeded(2), 900)
	file, plain := slices.Concat(first, compress(t, text, 6)), slices.Concat(firstPlain, text)
	eachLoop(t, func(t *testing.T) {
		for cut := 1; cut < len(file); cut++ {
			want := io.ErrUnexpectedEOF
			if cut == len(first) {
				want = nil
			}
			if got, err := decode(bytes.NewReader(file[:cut]), 2000); !errors.Is(err, want) || !bytes.HasPrefix(plain, got) {
				t.Fatalf("cut at %d of %d: got %d bytes and %v", cut, len(file), len(got), err)
			}
		}
	})
}

func TestEveryFlippedBit(t *testing.T) {
	testenv.Slow(t)
	odd, _ := randomMember(seeded(3), 600)
	file := slices.Concat(compress(t, prose(seeded(1), 600), 6), odd)
	eachLoop(t, func(t *testing.T) {
		for bit := range 8 * len(file) {
			damaged := slices.Clone(file)
			damaged[bit/8] ^= 1 << (bit % 8)
			_ = agree(t, damaged, plenty, 2000)
		}
	})
}

func TestUnusualBlocks(t *testing.T) {
	simple := sparse(258, map[int]int{'a': 1, 256: 2, 257: 2})
	as := bytes.Repeat([]byte("a"), 200)
	for name, c := range map[string]struct {
		write func(*encoder)
		want  error
	}{
		"no distances":        {func(e *encoder) { e.dynamic(simple, []int{0}); e.literals(as) }, nil},
		"a lone distance":     {func(e *encoder) { e.dynamic(simple, []int{1}); e.literals(as); e.match(3, 1) }, nil},
		"a lone end of block": {func(e *encoder) { e.dynamic(sparse(257, map[int]int{256: 1}), []int{0}) }, nil},
		"back to the start":   {func(e *encoder) { e.fixed(); e.literals(as); e.match(9, 200) }, nil},

		"back past the start":  {func(e *encoder) { e.fixed(); e.literals(as); e.match(9, 201) }, ErrCorrupt},
		"a match first":        {func(e *encoder) { e.fixed(); e.match(3, Window) }, ErrCorrupt},
		"an absent distance":   {func(e *encoder) { e.dynamic(simple, []int{0}); e.literals(as); e.match(3, 1) }, ErrCorrupt},
		"the unused codeword":  {func(e *encoder) { e.dynamic(simple, []int{1}); e.literals(as); e.symbol(e.litLen, 257); e.bits(1, 1) }, ErrCorrupt},
		"length symbol 286":    {func(e *encoder) { e.fixed(); e.literals(as); e.symbol(e.litLen, 286) }, ErrCorrupt},
		"distance symbol 30":   {func(e *encoder) { e.fixed(); e.literals(as); e.symbol(e.litLen, 257); e.symbol(e.dist, 30) }, ErrCorrupt},
		"too many codewords":   {func(e *encoder) { e.dynamic(simple, []int{1, 1, 1}) }, ErrCorrupt},
		"too few codewords":    {func(e *encoder) { e.dynamic(simple, []int{1, 2}) }, ErrCorrupt},
		"287 lengths":          {func(e *encoder) { e.dynamic(sparse(287, map[int]int{0: 1, 256: 1}), []int{0}) }, ErrCorrupt},
		"31 distances":         {func(e *encoder) { e.dynamic(simple, make([]int, 31)) }, ErrCorrupt},
		"a repeat of nothing":  {func(e *encoder) { e.fixed(); e.endBlock(); e.symbol(e.precode(257, 1), 16) }, ErrCorrupt},
		"block type 3":         {func(e *encoder) { e.fixed(); e.endBlock(); e.bits(3<<1, 3) }, ErrCorrupt},
		"a bad stored length":  {func(e *encoder) { e.stored(as); e.packed[len(plainHeader)+3]++; e.fixed() }, ErrCorrupt},
		"a run past the codes": {func(e *encoder) { e.dynamic(simple, make([]int, 30)); e.packed[len(plainHeader)+1]-- }, ErrCorrupt},
	} {
		e := newEncoder()
		c.write(e)
		e.endBlock()
		e.stored(as) // so that the fast loop has input to spare
		// The member before it must be out of reach.
		file := append(compress(t, as, 6), e.finish()...)
		t.Run(name, func(t *testing.T) {
			eachLoop(t, func(t *testing.T) {
				for _, size := range []int{1, plenty} {
					if err := agree(t, file, size, size); !errors.Is(err, c.want) {
						t.Errorf("got %v, want %v", err, c.want)
					}
				}
			})
		})
	}
}

func FuzzAgainstGzip(f *testing.F) {
	for seed := range 12 {
		member, _ := randomMember(seeded(seed), 50<<(seed/2))
		f.Add(member, uint16(seed*seed*seed), uint16(seed*100))
		f.Add(append(compress(f, prose(seeded(seed), 700), seed-2), member...), uint16(5000), uint16(5000))
	}
	f.Add(memberWithEveryField(f), uint16(0), uint16(0))
	f.Fuzz(func(t *testing.T, data []byte, readSize, room uint16) {
		defer func(was bool) { useAssembly = was }(useAssembly)
		for _, useAssembly = range []bool{useAssembly, false} {
			_ = agree(t, data, 1+int(readSize), 1+int(room))
		}
	})
}
