//go:build !purego

package htmlscan

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasPOPCNT

func markTags(m *marks, window []byte) int {
	if useAVX2 {
		return markTagsAVX2(m, window)
	}
	return markTagsGo(m, window)
}

func labelTags(labels []label, m *marks, src []byte) {
	if !useAVX2 {
		labelTagsGo(labels, m, src)
		return
	}
	for i := 0; i < len(labels); i++ {
		i = labelShortTags(labels, m, &src[0], i)
		if i < len(labels) {
			labels[i] = labelAt(src, int(m[2*i]))
		}
	}
}

// findQuoted fills q with the attributes from src[i] for as long as they have
// the usual form, and returns how many. Their tag ends at end.
func findQuoted(q *quotedAttrs, src []byte, i, end int) int {
	if !useAVX2 || end+blockSize > len(src) {
		return 0
	}
	return findQuotedAVX2(q, &src[0], i, end)
}

func indexRawStop(b []byte, letter byte) int {
	i := 0
	if useAVX2 {
		i = skipRawAVX2(b, letter)
	}
	return i + indexRawStopGo(b[i:], letter)
}

func skipUnhinted(h *Hints, b []byte) int {
	if !useAVX2 {
		return 0
	}
	return skipUnhintedAVX2(h, b)
}

//go:noescape
func skipUnhintedAVX2(h *Hints, b []byte) int

// markTagsAVX2 is markTagsGo, except that it may find doubt sooner.
//
//go:noescape
func markTagsAVX2(m *marks, window []byte) int

// skipRawAVX2 returns a position at or before the one indexRawStopGo finds.
//
//go:noescape
func skipRawAVX2(b []byte, letter byte) int

// labelShortTags is labelTagsGo from pair i on. It stops at the first pair that
// is not a tag with a name that packName holds whole, and returns its number.
//
//go:noescape
func labelShortTags(labels []label, m *marks, src *byte, i int) int

//go:noescape
func findQuotedAVX2(q *quotedAttrs, src *byte, i, end int) int
