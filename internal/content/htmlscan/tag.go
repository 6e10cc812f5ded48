package htmlscan

import "math/bits"

// A Tag identifies a well-known element. All others are Unknown.
type Tag uint8

// String returns the element's name in lower case, or "" for Unknown.
func (t Tag) String() string { return tagNames[t] }

// A Set is a set of tags, indexed by Tag.
type Set [256]bool

// NewSet returns the set of the given tags.
func NewSet(tags ...Tag) *Set { return new(Set).With(tags...) }

// With returns a copy of s that also holds tags.
func (s *Set) With(tags ...Tag) *Set {
	wider := *s
	for _, t := range tags {
		wider[t] = true
	}
	return &wider
}

// Void holds the elements that have no content and no end tag.
var Void = NewSet(Area, Base, Basefont, Br, Col, Embed, Frame, Hr, Image, Img, Input, Link, Meta, Param, Source, Track, Wbr)

const (
	slotBits       = 12
	longestTagName = len("annotation-xml")
)

// Names of up to seven bytes are packed into an integer and found by a
// perfect hash. The few longer ones are searched.
var (
	tagKeys    [256]uint64
	tagSlots   [1 << slotBits]Tag
	multiplier uint64 = 0x9E3779B97F4A7C15
	longTags   [longestTagName + 1][]Tag
)

func init() {
	for t, name := range tagNames {
		if len(name) >= 8 {
			longTags[len(name)] = append(longTags[len(name)], Tag(t))
			continue
		}
		for i := range len(name) {
			tagKeys[t] |= uint64(name[i]) << (8 * i)
		}
	}
	for !fillSlots() {
		multiplier = multiplier*6364136223846793005 + 2
	}
}

// fillSlots reports whether multiplier gives every key a slot of its own.
func fillSlots() bool {
	clear(tagSlots[:])
	for t, key := range tagKeys {
		if key == 0 {
			continue
		}
		slot := &tagSlots[key*multiplier>>(64-slotBits)]
		if *slot != Unknown {
			return false
		}
		*slot = Tag(t)
	}
	return true
}

func tagOfKey(key uint64) Tag {
	t := tagSlots[key*multiplier>>(64-slotBits)]
	if tagKeys[t] != key {
		t = Unknown
	}
	return t
}

// packName takes the eight bytes at the start of a tag name. It returns the
// lower-cased key of those that could belong to a known name, and the byte
// after them. The key is the whole name only if that byte ends a name.
func packName(w uint64) (key uint64, next byte) {
	const bit6 = 0x4040404040404040
	// Letters have bit 6; the digits of h1 to h6 have bit 4 without bit 3.
	width := uint(bits.TrailingZeros64(^(w|w<<2&^(w<<3))&bit6|1<<62)) & 56
	return (w | w&bit6>>1) & (1<<width - 1), byte(w >> width)
}

// Lookup returns the Tag for an element name in any case.
func Lookup(name []byte) Tag {
	if len(name) > longestTagName {
		return Unknown
	}
	if len(name) >= 8 {
		for _, t := range longTags[len(name)] {
			if hasPrefixFold(name, tagNames[t]) {
				return t
			}
		}
		return Unknown
	}
	var key uint64
	for i, c := range name {
		if c == 0 {
			return Unknown
		}
		key |= uint64(lower(c)) << (8 * i)
	}
	return tagOfKey(key)
}
