package httpbody

import (
	"bytes"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zlib"

	"github.com/warcmill/warcmill/internal/decode/unpack"
)

// Coding is a kind of compression that a header may claim.
type Coding uint8

// Gzip also stands for zstd, since their first bytes tell them apart.
const (
	Gzip Coding = iota + 1
	Deflate
	Brotli
)

// CodingNamed returns the Coding of a name in a header, in lower case, or 0.
func CodingNamed(name string) Coding {
	switch name {
	case "gzip", "x-gzip", "zstd":
		return Gzip
	case "deflate", "x-deflate":
		return Deflate
	case "br":
		return Brotli
	}
	return 0
}

// opener starts a decoder.
type opener func(io.Reader) (io.Reader, error)

func openZlib(r io.Reader) (io.Reader, error)   { return zlib.NewReader(r) }
func openFlate(r io.Reader) (io.Reader, error)  { return flate.NewReader(r), nil }
func openBrotli(r io.Reader) (io.Reader, error) { return brotli.NewReader(r), nil }

const (
	trialInput  = 8 << 10
	trialOutput = 64 << 10
)

// guess finds the decoder for data without a magic number by trying it, and
// returns nil if the data is not compressed after all.
func guess(claimed Coding, start []byte) opener {
	start = start[:min(len(start), trialInput)]
	switch {
	case len(start) >= 2 && start[0]&0x8f == 8 && (int(start[0])<<8|int(start[1]))%31 == 0 && decodes(openZlib, start):
		return openZlib
	case claimed == Deflate && decodes(openFlate, start):
		return openFlate
	case claimed == Brotli && decodes(openBrotli, start):
		return openBrotli
	}
	return nil
}

func decodes(open opener, start []byte) bool {
	// Text is sometimes a valid beginning of a stream, but never a whole one.
	text := looksLikeText(start)
	if text && len(start) == trialInput {
		return false
	}
	in := bytes.NewReader(start)
	r, err := open(in)
	if err != nil {
		return false
	}
	n, err := io.CopyN(io.Discard, r, trialOutput)
	switch {
	case errors.Is(err, io.EOF):
		const trailer = 8 // some servers add gzip's to raw deflate
		return in.Len() == 0 || in.Len() <= trailer && !text
	case errors.Is(err, io.ErrUnexpectedEOF):
		return !text && (n > 0 || len(start) < trialInput/8)
	}
	return n > 0 && !text && (err == nil || errors.Is(err, zlib.ErrChecksum))
}

func looksLikeText(b []byte) bool {
	for _, c := range b {
		const escape = 0x1b // ISO-2022
		if c < '\t' || '\r' < c && c < ' ' && c != escape {
			return false
		}
	}
	return true
}

// IsCompressed reports whether a body that begins with start is compressed, as
// its header claims.
func IsCompressed(start []byte, chunked bool, claimed Coding) bool {
	if chunked {
		start, _ = io.ReadAll(NewReader(bytes.NewReader(start[:min(len(start), Lookahead)]), Encoding{Chunked: true}))
	}
	return len(start) == 0 || unpack.HasMagic(start) || guess(claimed, start) != nil
}
