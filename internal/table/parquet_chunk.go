package table

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"github.com/warcmill/warcmill/internal/content/charset"
)

// Definition levels say how much of the path to a value exists.
const (
	levelMissing = 0
	levelPresent = 1 // a scalar, or a list with no elements
	levelElement = 3 // inside the list, its repeated group and its optional element
)

// A page ends with the row that reaches either limit.
const (
	pageLevels = 1 << 16
	pageBytes  = 1 << 20
)

// columnChunk is one column of the open row group. Its values go through a dictionary until
// that stops paying, and are plain from then on.
type columnChunk struct {
	kind    Type
	encoder *pageEncoder

	// These are of the open page. Only one of indexes and plain is in use.
	defined, repeated, indexes runs
	plain                      []byte

	dictionary dictionary
	isPlain    bool
	bounds     bounds

	// These are of the pages that have ended.
	pages     []encodedPage
	encodings map[parquet.Encoding]int32
	levels    int64
}

func (c *columnChunk) reset() {
	c.dictionary.reset()
	c.isPlain = c.kind == Bool
	c.bounds = bounds{}
	c.pages, c.encodings, c.levels = nil, map[parquet.Encoding]int32{}, 0
}

func (c *columnChunk) add(cell *Cell) {
	switch {
	case c.kind == Strings:
		c.addList(cell)
	case cell.missing(c.kind):
		c.defined.add(levelMissing)
		c.bounds.nulls++
	default:
		c.defined.add(levelPresent)
		c.addScalar(cell)
	}
	if c.defined.total >= pageLevels || len(c.plain) >= pageBytes {
		c.endPage()
	}
}

func (c *columnChunk) addList(cell *Cell) {
	if cell.Null || len(cell.List) == 0 {
		level := uint32(levelPresent)
		if cell.Null {
			level = levelMissing
		}
		c.defined.add(level)
		c.repeated.add(0)
		c.bounds.nulls++
		return
	}
	for i, element := range cell.List {
		c.defined.add(levelElement)
		c.repeated.add(uint32(min(i, 1)))
		c.addText([]byte(element))
	}
}

func (c *columnChunk) addScalar(cell *Cell) {
	switch c.kind {
	case Int:
		c.addNumber(uint64(cell.Int))
	case Time:
		c.addNumber(uint64(cell.Time.UnixMicro()))
	case Float:
		c.addNumber(math.Float64bits(cell.Float))
	case Bool:
		c.addBool(cell.Bool)
	case JSON:
		c.addText(appendEmbeddedJSON(nil, cell.Text))
	default:
		c.addText(cell.Text)
	}
}

// addBool keeps a byte for each value, which endPage packs.
func (c *columnChunk) addBool(value bool) {
	var bit byte
	if value {
		bit = 1
	}
	c.plain = append(c.plain, bit)
	c.bounds.addNumber(Bool, uint64(bit))
}

func (c *columnChunk) addNumber(number uint64) {
	var value [8]byte
	binary.LittleEndian.PutUint64(value[:], number)
	if c.addIfKnown(value[:]) {
		return
	}
	c.bounds.addNumber(c.kind, number)
	c.addNew(value[:])
}

// addText validates a text, and compares it with the bounds, only when it is new.
func (c *columnChunk) addText(text []byte) {
	if c.addIfKnown(text) {
		return
	}
	if c.kind != Binary && !charset.ValidUTF8(text) {
		c.addText(appendValidUTF8(nil, text))
		return
	}
	c.bounds.addText(text)
	c.addNew(text)
}

func (c *columnChunk) addIfKnown(value []byte) bool {
	if c.isPlain {
		return false
	}
	index, isKnown := c.dictionary.find(value)
	if isKnown {
		c.indexes.add(index)
	}
	return isKnown
}

func (c *columnChunk) addNew(value []byte) {
	if !c.isPlain && !c.dictionary.hasRoomFor(value, c.levels+int64(c.defined.total)) {
		c.turnPlain()
	}
	if c.isPlain {
		c.plain = appendPlain(c.plain, c.kind, value)
	} else {
		c.indexes.add(c.dictionary.add(value))
	}
}

// turnPlain spells out the values of the open page.
func (c *columnChunk) turnPlain() {
	for _, r := range c.indexes.all() {
		for range r.count {
			c.plain = appendPlain(c.plain, c.kind, c.dictionary.values[r.value])
		}
	}
	c.indexes.reset()
	c.isPlain = true
}

func appendPlain[T string | []byte](dst []byte, kind Type, value T) []byte {
	if kind.isText() {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(len(value)))
	}
	return append(dst, value...)
}

func (c *columnChunk) endPage() {
	levels := c.defined.total
	if levels == 0 {
		return
	}
	var data []byte
	definedWidth := 1
	if c.kind == Strings {
		data = c.repeated.appendLevels(data, 1)
		definedWidth = 2
	}
	data = c.defined.appendLevels(data, definedWidth)
	encoding, values := parquet.Encodings.Plain, c.plain
	switch {
	case c.kind == Bool:
		values = packBits(values)
	case c.indexes.total > 0:
		encoding, values = parquet.Encodings.RLEDict, c.indexes.appendIndexes(nil, len(c.dictionary.values))
	}
	c.pages = append(c.pages, c.encoder.dataPage(data, values, levels, encoding))
	c.encodings[encoding]++
	c.levels += int64(levels)
	c.defined.reset()
	c.repeated.reset()
	c.indexes.reset()
	c.plain = c.plain[:0]
}

// writeTo ends the chunk, which starts at offset in the file, and returns its size.
func (c *columnChunk) writeTo(w io.Writer, offset int64, meta *metadata.ColumnChunkMetaDataBuilder) (int64, error) {
	defer c.reset()
	if len(c.pages) == 0 && !c.dictionary.pays(int64(c.defined.total)) {
		c.turnPlain()
	}
	c.endPage()
	info := metadata.ChunkMetaInfo{NumValues: c.levels, DataPageOffset: offset, IndexPageOffset: -1}
	encodings := metadata.EncodingStats{DataEncodingStats: c.encodings}
	hasDictionary := c.encodings[parquet.Encodings.RLEDict] > 0
	if hasDictionary {
		page := c.encoder.dictionaryPage(c.kind, c.dictionary.values)
		c.pages = slices.Insert(c.pages, 0, page)
		info.DictPageOffset, info.DataPageOffset = offset, offset+int64(len(page.stored))
		encodings.DictEncodingStats = map[parquet.Encoding]int32{parquet.Encodings.Plain: 1}
	}
	for _, page := range c.pages {
		if _, err := w.Write(page.stored); err != nil {
			return 0, err
		}
		info.CompressedSize += int64(len(page.stored))
		info.UncompressedSize += int64(page.size)
	}
	meta.SetStats(c.bounds.statistics(c.kind))
	if err := meta.Finish(info, hasDictionary, c.isPlain, encodings); err != nil {
		return 0, err
	}
	// The library lists the data pages' encodings in map order, after the dictionary's.
	listed := meta.Contents().MetaData.EncodingStats[len(encodings.DictEncodingStats):]
	if len(listed) == 2 && listed[0].Encoding > listed[1].Encoding {
		slices.Reverse(listed)
	}
	return info.CompressedSize, nil
}
