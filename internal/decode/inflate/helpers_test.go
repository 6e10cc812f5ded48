package inflate

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"testing"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// eachLoop calls check with each fast loop that this machine can run.
func eachLoop(t *testing.T, check func(t *testing.T)) {
	t.Helper()
	if useAssembly {
		t.Run("assembly", check)
		useAssembly = false
		defer func() { useAssembly = true }()
	}
	t.Run("go", check)
}

// prose returns size bytes that compress about as well as a page does.
func prose(rng *rand.Rand, size int) []byte {
	var text []byte
	for len(text) < size {
		if len(text) == 0 || rng.IntN(3) > 0 {
			text = append(text, byte('a'+rng.IntN(1+rng.IntN(26))))
			continue
		}
		from := rng.IntN(len(text))
		text = append(text, text[from:min(len(text), from+rng.IntN(1+rng.IntN(90)))]...)
	}
	return text[:size]
}

func noise(rng *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(rng.Uint32())
	}
	return data
}

func compress(t testing.TB, data []byte, level int) []byte {
	t.Helper()
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, level)
	if err != nil {
		t.Fatal(err)
	}
	_, err = w.Write(data)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// readMember appends the current member to out. Each call of Inflate gets room
// bytes to fill, and no more history than it is promised.
func readMember(z *Reader, out []byte, room int) ([]byte, error) {
	start := len(out)
	for {
		n := len(out)
		first := max(start, n-Window)
		out = append(out, make([]byte, room)...)
		end, err := z.Inflate(out[first:], n-first)
		out = out[:first+end]
		switch {
		case errors.Is(err, io.EOF):
			return out, nil
		case err != nil:
			return out, err
		case len(out) != n+room:
			return out, errors.New("Inflate returned nil with room left")
		}
	}
}

// decode returns all of src's output, up to the first error.
func decode(src io.Reader, room int) (out []byte, err error) {
	var z Reader
	z.Reset(src, 0)
	for err == nil {
		if err = z.NextMember(); errors.Is(err, io.EOF) {
			return out, nil
		} else if err == nil {
			out, err = readMember(&z, out, room)
		}
	}
	return out, err
}

// pieces is a source that returns at most size bytes at a time.
type pieces struct {
	data []byte
	size int
}

func (p *pieces) Read(buf []byte) (int, error) {
	if len(p.data) == 0 {
		return 0, io.EOF
	}
	n := copy(buf, p.data[:min(len(p.data), p.size)])
	p.data = p.data[n:]
	return n, nil
}

// reference is decode by compress/gzip, with its errors mapped to ours.
func reference(data []byte) (out []byte, err error) {
	src := bytes.NewReader(data)
	for first := true; err == nil; first = false {
		rest := data[len(data)-src.Len():]
		if len(rest) == 0 || !first && len(bytes.TrimLeft(rest, "\x00")) == 0 {
			return out, nil // padding, which compress/gzip alone would refuse
		}
		var r *gzip.Reader
		if r, err = gzip.NewReader(src); err != nil {
			return out, ErrHeader
		}
		r.Multistream(false)
		buf := bytes.NewBuffer(out)
		_, err = buf.ReadFrom(r)
		out = buf.Bytes()
	}
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt {
		return out, ErrCorrupt
	} else if errors.Is(err, gzip.ErrChecksum) {
		return out, ErrChecksum
	}
	return out, err
}

// agree checks that data decodes as compress/gzip decodes it, and returns the
// error that it gives.
func agree(t *testing.T, data []byte, readSize, room int) error {
	t.Helper()
	want, wantErr := reference(data)
	got, err := decode(&pieces{data, readSize}, room)
	same := bytes.Equal(got, want) && errors.Is(err, wantErr)
	switch {
	case errors.Is(wantErr, ErrHeader) && hasLongString(data):
		same = bytes.HasPrefix(got, want)
	case errors.Is(wantErr, ErrHeader):
		same = bytes.Equal(got, want) && (errors.Is(err, ErrHeader) || errors.Is(err, io.ErrUnexpectedEOF))
	case errors.Is(wantErr, io.ErrUnexpectedEOF), errors.Is(wantErr, ErrCorrupt) && errors.Is(err, io.ErrUnexpectedEOF):
		// The two look ahead by different amounts, so one may meet the end first.
		same = (errors.Is(err, ErrCorrupt) || errors.Is(err, io.ErrUnexpectedEOF)) && bytes.HasPrefix(got, want)
	}
	if !same {
		t.Fatalf("reads of %d, room for %d: got %d bytes and %v; compress/gzip gives %d and %v",
			readSize, room, len(got), err, len(want), wantErr)
	}
	return err
}

// hasLongString reports whether some header in data may have a name or comment
// of 512 bytes or more, which is valid but which compress/gzip refuses.
func hasLongString(data []byte) bool {
	for found := true; found; {
		_, data, found = bytes.Cut(data, []byte(magic))
		if len(data) > 0 && data[0]&(flagName|flagComment) != 0 {
			for run := range bytes.SplitSeq(data, []byte{0}) {
				if len(run) >= 512 {
					return true
				}
			}
		}
	}
	return false
}
