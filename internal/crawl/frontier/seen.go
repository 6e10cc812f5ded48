package frontier

import "hash/maphash"

// seenFilter answers "is this URL new?" from a fixed amount of memory in the two
// common cases: it is, or it is in the menu of every page.
type seenFilter struct {
	seeds [2]maphash.Seed
	// words is a Bloom filter with all the bits of a URL in one word. Where it is
	// unsure, the disk is asked.
	words []uint64
	// recent holds only URLs that came more than once, so new ones evict nothing.
	recent []recentURL
}

// recentURL has 96 bits of hash, so two URLs are never taken for one.
type recentURL struct {
	high     uint64
	low      uint32
	distance int32
}

func newSeenFilter() *seenFilter {
	return &seenFilter{
		seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()},
		words: make([]uint64, 1<<21), recent: make([]recentURL, 1<<19),
	}
}

func (f *seenFilter) bits(url string) (word *uint64, mask uint64) {
	hash := maphash.String(f.seeds[0], url)
	for shift := 0; shift < 36; shift += 6 {
		mask |= 1 << (hash >> shift & 63)
	}
	return &f.words[hash>>36%uint64(len(f.words))], mask
}

func (f *seenFilter) add(url string) {
	word, mask := f.bits(url)
	*word |= mask
}

func (f *seenFilter) mayHold(url string) bool {
	word, mask := f.bits(url)
	return *word&mask == mask
}

// isRecent reports whether e has lately been found in a way that is no worse. If not,
// it notes e, unless the URL is new and is to be kept here.
func (f *seenFilter) isRecent(e *Entry, isForeign bool) bool {
	high, low := maphash.String(f.seeds[0], e.URL), maphash.String(f.seeds[1], e.URL)
	if e.Needed {
		low = ^low // Being a requisite is another fact than being linked.
	}
	distance := 2 * int32(e.distance())
	if e.Source == FromSitemap {
		distance++
	}
	slot := &f.recent[low>>32%uint64(len(f.recent))]
	if slot.high == high && slot.low == uint32(low) && slot.distance <= distance {
		return true
	}
	if isForeign || f.mayHold(e.URL) {
		*slot = recentURL{high, uint32(low), distance}
	}
	return false
}
