package table

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/klauspost/compress/zstd"
)

// runs holds the levels or the dictionary indexes of a page.
type runs struct {
	ended []run
	open  run
	total int
}

type run struct{ value, count uint32 }

func (r *runs) reset() { *r = runs{ended: r.ended[:0]} }

func (r *runs) add(value uint32) {
	if value != r.open.value {
		r.begin(value)
	}
	r.open.count++
	r.total++
}

func (r *runs) begin(value uint32) {
	if r.open.count > 0 {
		r.ended = append(r.ended, r.open)
	}
	r.open = run{value: value}
}

func (r *runs) all() []run {
	r.begin(0)
	return r.ended
}

// appendRLE never packs bits, as the encoding would allow, since zstd does better with whole bytes.
func (r *runs) appendRLE(dst []byte, width int) []byte {
	for _, each := range r.all() {
		dst = binary.AppendUvarint(dst, uint64(each.count)<<1)
		for shift := 0; shift < width; shift += 8 {
			dst = append(dst, byte(each.value>>shift))
		}
	}
	return dst
}

func (r *runs) appendLevels(dst []byte, width int) []byte {
	encoded := r.appendRLE(nil, width)
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(encoded))), encoded...)
}

func (r *runs) appendIndexes(dst []byte, distinct int) []byte {
	width := max(bits.Len(uint(distinct-1)), 1)
	return r.appendRLE(append(dst, byte(width)), width)
}

// packBits takes a byte for each bit.
func packBits(values []byte) []byte {
	packed := make([]byte, (len(values)+7)/8)
	for i, bit := range values {
		packed[i/8] |= bit << (i % 8)
	}
	return packed
}

// An encodedPage is a header and compressed data. Its size counts the data before compression.
type encodedPage struct {
	stored []byte
	size   int
}

// pageEncoder has the buffers that the columns of one file share.
type pageEncoder struct{ data, compressed []byte }

// pageCompressor lets as many pages be compressed at once as there are cores.
var pageCompressor = sync.OnceValue(func() *zstd.Encoder {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(pageBytes), zstd.WithLowerEncoderMem(true))
	if err != nil {
		panic(err) // The options are constants.
	}
	return encoder
})

// A page's type, and the field of its header that describes it, by parquet.thrift.
type pageType struct {
	code  int
	field byte
}

var (
	dataPage       = pageType{code: 0, field: 5}
	dictionaryPage = pageType{code: 2, field: 7}
)

func (e *pageEncoder) dataPage(levels, values []byte, count int, encoding parquet.Encoding) encodedPage {
	e.data = append(append(e.data[:0], levels...), values...)
	levelEncoding := int(parquet.Encodings.RLE)
	return e.encode(dataPage, count, int(encoding), levelEncoding, levelEncoding)
}

func (e *pageEncoder) dictionaryPage(kind Type, values []string) encodedPage {
	e.data = e.data[:0]
	for _, value := range values {
		e.data = appendPlain(e.data, kind, value)
	}
	return e.encode(dictionaryPage, len(values), int(parquet.Encodings.Plain))
}

// encode takes the first fields of the header that is proper to the page's type.
func (e *pageEncoder) encode(t pageType, details ...int) encodedPage {
	e.compressed = pageCompressor().EncodeAll(e.data, e.compressed[:0])
	common := []int{t.code, len(e.data), len(e.compressed)}
	header := appendThriftInts(nil, common)
	header = append(header, (t.field-byte(len(common)))<<4|thrift.COMPACT_STRUCT)
	header = appendThriftInts(header, details)
	header = append(header, thrift.STOP, thrift.STOP)
	return encodedPage{stored: slices.Concat(header, e.compressed), size: len(header) + len(e.data)}
}

// appendThriftInts appends fields that are numbered from 1, in the compact protocol.
func appendThriftInts(dst []byte, values []int) []byte {
	const nextField = 1 << 4
	for _, value := range values {
		dst = binary.AppendVarint(append(dst, nextField|thrift.COMPACT_I32), int64(value))
	}
	return dst
}
