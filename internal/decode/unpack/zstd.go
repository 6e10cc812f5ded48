package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// ZstdMagic begins every frame of compressed data.
	ZstdMagic       = "\x28\xb5\x2f\xfd"
	dictionaryMagic = "\x5d\x2a\x4d\x18"

	maxWindow     = 128 << 20 // the zstd program's own default
	maxDictionary = 32 << 20

	// A frame stays buffered up to maxKept, for Resync to search. Going back
	// is limited to maxReplay times the input, which keeps the time linear.
	maxKept   = 2 << 20
	maxReplay = 16
)

var (
	errFrameHeader     = errors.New("invalid zstd frame header")
	errLargeDictionary = fmt.Errorf("zstd dictionary exceeds the limit of %d MiB", maxDictionary>>20)
	errLargeWindow     = fmt.Errorf("zstd window exceeds the limit of %d MiB; decompress the file with zstd -d --long=31", maxWindow>>20)
	errNoDictionary    = errors.New("zstd frame needs the dictionary at the start of its file")
)

func isSkippable(b []byte) bool {
	return len(b) >= 4 && b[0]&0xf0 == 0x50 && string(b[1:4]) == dictionaryMagic[1:]
}

// zstdCodec finds the bounds of each frame itself, since the decoder would run
// on into the next one.
type zstdCodec struct {
	in      window
	src     *storedReader
	decoder *zstd.Decoder
	hasDict bool
	// dictionaries counts the frames that have set or spoilt the dictionary.
	dictionaries int

	origin, member int64
	replayed       int64
	served         int // how much of in.Bytes the decoder has taken

	left      int // bytes before the next block header
	lastBlock bool
	checksum  bool
	cut       bool
}

func (c *zstdCodec) reset(src *storedReader, offset int64) {
	if c.hasDict {
		c.decoder = nil
	}
	*c = zstdCodec{in: window{buf: c.in.buf, base: offset}, src: src, decoder: c.decoder, origin: offset, member: offset}
}

func (c *zstdCodec) Offset() int64       { return c.in.position() + int64(c.served) }
func (c *zstdCodec) MemberOffset() int64 { return c.member }

// peek returns the bytes not yet served: at least n, unless the input ends.
func (c *zstdCodec) peek(n int) []byte {
	if c.served > maxKept {
		c.release()
	}
	for len(c.in.Bytes()) < c.served+n {
		read, err := c.src.Read(c.in.room(0, 0)[c.in.end:])
		if err != nil {
			break
		}
		c.in.end += read
	}
	return c.in.Bytes()[c.served:]
}

func (c *zstdCodec) release() {
	c.in.Discard(c.served)
	c.served = 0
}

func (c *zstdCodec) NextMember() error {
	for {
		c.release()
		c.member = c.Offset()
		next := c.peek(zstd.HeaderMaxSize + len(ZstdMagic))
		if len(next) == 0 {
			return c.src.classify(io.EOF)
		}
		if Sniff(next) != Zstd {
			return errFrameHeader
		}
		var header zstd.Header
		if err := header.Decode(next); err != nil {
			return err
		}
		if !header.Skippable {
			return c.openFrame(&header)
		}
		c.served, c.left, c.lastBlock = header.HeaderSize, int(header.SkippableSize), true
		if string(next[:4]) == dictionaryMagic {
			c.dictionaries++
			if err := c.loadDictionary(c); err != nil {
				return err
			}
		} else if _, err := io.Copy(io.Discard, c); err != nil {
			return err
		}
	}
}

func (c *zstdCodec) openFrame(header *zstd.Header) error {
	if header.DictionaryID != 0 && !c.hasDict {
		return errNoDictionary
	}
	if header.WindowSize > maxWindow || header.SingleSegment && header.FrameContentSize > maxWindow {
		return errLargeWindow
	}
	if c.decoder == nil {
		if err := c.newDecoder(); err != nil {
			return err
		}
	}
	c.left, c.lastBlock, c.checksum, c.cut = header.HeaderSize, false, header.HasCheckSum, false
	return c.decoder.Reset(c)
}

// newDecoder makes a decoder that starts no goroutines, and so needs no Close.
func (c *zstdCodec) newDecoder(extra ...zstd.DOption) (err error) {
	c.decoder, err = zstd.NewReader(nil, append(extra, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))...)
	return err
}

func (c *zstdCodec) loadDictionary(frame io.Reader) error {
	dict, err := readDictionary(frame)
	if err == nil && bytes.HasPrefix(dict, []byte(ZstdMagic)) {
		dict, err = c.decompressDictionary(dict)
	}
	if err == nil {
		err = c.newDecoder(zstd.WithDecoderDicts(dict))
	}
	c.hasDict = err == nil
	if err != nil {
		return fmt.Errorf("zstd dictionary: %w", err)
	}
	return nil
}

func (c *zstdCodec) decompressDictionary(stored []byte) ([]byte, error) {
	if err := c.newDecoder(); err != nil {
		return nil, err
	}
	if err := c.decoder.Reset(bytes.NewReader(stored)); err != nil {
		return nil, err
	}
	return readDictionary(c.decoder)
}

func readDictionary(r io.Reader) ([]byte, error) {
	dict, err := io.ReadAll(io.LimitReader(r, maxDictionary+1))
	if len(dict) > maxDictionary {
		return nil, errLargeDictionary
	}
	return dict, err
}

// UseDictionary lets a Stream that was Reset in the middle of a zstd file use
// the dictionary at that file's start, if it has one.
func (s *Stream) UseDictionary(file io.ReaderAt) error {
	if s.format != Zstd {
		return nil
	}
	var header [8]byte
	if n, err := file.ReadAt(header[:], 0); n < len(header) {
		return err
	}
	if DictionarySize(header[:]) == 0 {
		return nil
	}
	return s.zstd.loadDictionary(io.NewSectionReader(file, 8, int64(binary.LittleEndian.Uint32(header[4:]))))
}

// Dictionaries counts the zstd dictionaries that have been met since Reset.
func (s *Stream) Dictionaries() int {
	if s.format != Zstd {
		return 0
	}
	return s.zstd.dictionaries
}

// DictionarySize takes the first eight bytes of a file. It returns the size of the frame
// with a dictionary that they begin, or else 0.
func DictionarySize(start []byte) int64 {
	const header = 8
	if len(start) < header || string(start[:4]) != dictionaryMagic {
		return 0
	}
	return header + min(int64(binary.LittleEndian.Uint32(start[4:])), maxDictionary)
}

// Read serves the stored bytes of the current frame.
func (c *zstdCodec) Read(p []byte) (int, error) {
	if c.left == 0 && c.lastBlock {
		return 0, io.EOF
	}
	const blockHeader, runLength = 3, 1
	next := c.peek(blockHeader)
	c.cut = len(next) == 0 || c.left == 0 && len(next) < blockHeader
	if c.cut {
		return 0, io.ErrUnexpectedEOF
	}
	if c.left == 0 {
		bits := int(next[0]) | int(next[1])<<8 | int(next[2])<<16
		c.left, c.lastBlock = blockHeader+bits>>3, bits&1 != 0
		if bits>>1&3 == runLength {
			c.left = blockHeader + 1
		}
		if c.lastBlock && c.checksum {
			c.left += 4
		}
	}
	n := copy(p, next[:min(len(next), c.left)])
	c.served, c.left = c.served+n, c.left-n
	return n, nil
}

func (c *zstdCodec) Inflate(buf []byte, n int) (int, error) {
	read, err := c.decoder.Read(buf[n:])
	switch {
	case err != nil && c.cut:
		err = io.ErrUnexpectedEOF
	case err != nil && !errors.Is(err, io.EOF):
		err = fmt.Errorf("corrupt zstd data: %w", err)
	}
	return n + read, err
}

func (c *zstdCodec) Resync() error {
	if back := int64(c.served); c.replayed+back <= maxReplay*(c.Offset()-c.origin+maxKept) {
		c.replayed += back
		c.served = 0
	}
	if c.Offset() == c.member && len(c.peek(1)) > 0 {
		c.served++
	}
	for {
		c.release()
		next := c.peek(len(ZstdMagic))
		if i := bytes.Index(next, []byte(ZstdMagic)); i >= 0 {
			c.served = i
			return nil
		}
		if len(next) < len(ZstdMagic) {
			c.served = len(next)
			return io.EOF
		}
		c.served = len(next) - len(ZstdMagic) + 1
	}
}
