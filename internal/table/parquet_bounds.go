package table

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/parquet/metadata"
)

// maxBound is the longest text that is stored as a bound. Bounds stay in memory
// until the footer is written.
const maxBound = 512

// bounds are the statistics of one column in one row group.
type bounds struct {
	// least and most are cut after maxBound+1 bytes, which keeps their order.
	least, most []byte
	// leastNumber and mostNumber are the bits of a number.
	leastNumber, mostNumber uint64
	hasValues               bool
	nulls                   int64
}

func (b *bounds) addText(value []byte) {
	value = value[:min(len(value), maxBound+1)]
	if !b.hasValues || isBefore(value, b.least) {
		b.least = append(b.least[:0], value...)
	}
	if !b.hasValues || isBefore(b.most, value) {
		b.most = append(b.most[:0], value...)
	}
	b.hasValues = true
}

// isBefore spares the call where the first bytes decide, as they do for most values.
func isBefore(a, b []byte) bool {
	if len(a) == 0 || len(b) == 0 {
		return len(a) < len(b)
	}
	if a[0] != b[0] {
		return a[0] < b[0]
	}
	return bytes.Compare(a, b) < 0
}

// addNumber passes over NaN, as the format asks.
func (b *bounds) addNumber(kind Type, number uint64) {
	isLess, isMore := int64(number) < int64(b.leastNumber), int64(number) > int64(b.mostNumber)
	if kind == Float {
		f := math.Float64frombits(number)
		if math.IsNaN(f) {
			return
		}
		isLess, isMore = f < math.Float64frombits(b.leastNumber), f > math.Float64frombits(b.mostNumber)
	}
	if isLess || !b.hasValues {
		b.leastNumber = number
	}
	if isMore || !b.hasValues {
		b.mostNumber = number
	}
	b.hasValues = true
}

// statistics has both bounds or neither. Arrow C++ 16 takes a missing one for "",
// and so skips rows that a filter wants.
func (b *bounds) statistics(kind Type) metadata.EncodedStatistics {
	stats := metadata.EncodedStatistics{Signed: !kind.isText()}
	stats.SetNullCount(b.nulls)
	if b.hasValues && len(b.least) <= maxBound && len(b.most) <= maxBound {
		least, most := b.encoded(kind)
		stats.SetMin(least)
		stats.SetMax(most)
	}
	return stats
}

func (b *bounds) encoded(kind Type) (least, most []byte) {
	const signBit = 1 << 63
	leastNumber, mostNumber := b.leastNumber, b.mostNumber
	switch {
	case kind.isText():
		// The copies are never nil, which would leave an empty bound out.
		return append([]byte{}, b.least...), append([]byte{}, b.most...)
	case kind == Bool:
		return []byte{byte(leastNumber)}, []byte{byte(mostNumber)}
	case kind == Float:
		// A bound of zero must cover both zeros.
		if leastNumber == 0 {
			leastNumber = signBit
		}
		if mostNumber == signBit {
			mostNumber = 0
		}
	}
	return binary.LittleEndian.AppendUint64(nil, leastNumber), binary.LittleEndian.AppendUint64(nil, mostNumber)
}
