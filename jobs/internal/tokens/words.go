package tokens

import "encoding/binary"

const (
	wordBits = 17
	// maxCachedWord leaves one byte of a cachedWord for the length and the count.
	maxCachedWord = 15
	lengthShift   = 56
	countShift    = 60
	batchSize     = 64
)

// A cachedWord has a word's bytes from the lowest up. The top byte of tail
// holds their number, and above that the count of tokens.
type cachedWord struct{ head, tail uint64 }

func (w cachedWord) slot() uint64 {
	return (w.head ^ w.tail*goldenRatio) * goldenRatio >> (64 - wordBits)
}

// A wordCounter sums the tokens of words. It looks them up in batches, so that
// the processor waits for many places of the cache at once.
type wordCounter struct {
	merger  merger
	cache   *[1 << wordBits]cachedWord
	batch   [batchSize]cachedWord
	found   [batchSize]cachedWord
	waiting int
	sum     int
}

func newWordCounter(v *vocabulary) wordCounter {
	return wordCounter{merger: merger{vocabulary: v}, cache: new([1 << wordBits]cachedWord)}
}

// add counts text[start:end], which no token reaches out of.
func (c *wordCounter) add(text []byte, start, end int) {
	size := end - start
	if size == 1 {
		c.sum++
		return
	}
	if size > maxCachedWord {
		c.sum += c.merger.count(text[start:end])
		return
	}
	padded := text[start:]
	if len(padded) <= maxCachedWord {
		var spare [maxCachedWord + 1]byte
		copy(spare[:], padded)
		padded = spare[:]
	}
	mask := &wordMasks[size]
	head := binary.LittleEndian.Uint64(padded) & mask.head
	tail := binary.LittleEndian.Uint64(padded[8:]) & mask.tail
	c.batch[c.waiting] = cachedWord{head, tail | uint64(size)<<lengthShift}
	c.waiting++
	if c.waiting == batchSize {
		c.countBatch()
	}
}

// take returns the sum, and starts a new one.
func (c *wordCounter) take() int {
	c.countBatch()
	sum := c.sum
	c.sum = 0
	return sum
}

func (c *wordCounter) countBatch() {
	batch := c.batch[:c.waiting]
	for i, word := range batch {
		c.found[i] = c.cache[word.slot()]
	}
	for i, word := range batch {
		cached := c.found[i]
		if cached.head != word.head || cached.tail&(1<<countShift-1) != word.tail {
			cached = c.learn(word)
		}
		c.sum += int(cached.tail >> countShift)
	}
	c.waiting = 0
}

// learn returns word with its count, and caches that.
func (c *wordCounter) learn(word cachedWord) cachedWord {
	var text [maxCachedWord + 1]byte
	binary.LittleEndian.PutUint64(text[:], word.head)
	binary.LittleEndian.PutUint64(text[8:], word.tail)
	count := c.merger.count(text[:word.tail>>lengthShift])
	counted := cachedWord{word.head, word.tail | uint64(count)<<countShift}
	c.cache[word.slot()] = counted
	return counted
}

// wordMasks select the bytes of a word of each length, without a branch.
var wordMasks = [maxCachedWord + 1]cachedWord{
	{0, 0}, {1<<8 - 1, 0}, {1<<16 - 1, 0}, {1<<24 - 1, 0},
	{1<<32 - 1, 0}, {1<<40 - 1, 0}, {1<<48 - 1, 0}, {1<<56 - 1, 0},
	{1<<64 - 1, 0}, {1<<64 - 1, 1<<8 - 1}, {1<<64 - 1, 1<<16 - 1}, {1<<64 - 1, 1<<24 - 1},
	{1<<64 - 1, 1<<32 - 1}, {1<<64 - 1, 1<<40 - 1}, {1<<64 - 1, 1<<48 - 1}, {1<<64 - 1, 1<<56 - 1},
}
