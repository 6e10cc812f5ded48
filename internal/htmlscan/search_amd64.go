//go:build !purego

package htmlscan

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func markTags(m *marks, window []byte) int {
	if useAVX2 {
		return markTagsAVX2(m, window)
	}
	return markTagsGo(m, window)
}

func indexRawStop(b []byte, letter byte) int {
	i := 0
	if useAVX2 {
		i = skipRawAVX2(b, letter)
	}
	return i + indexRawStopGo(b[i:], letter)
}

// markTagsAVX2 is markTagsGo, except that it may find doubt sooner.
//
//go:noescape
func markTagsAVX2(m *marks, window []byte) int

// skipRawAVX2 returns a position at or before the one indexRawStopGo finds.
//
//go:noescape
func skipRawAVX2(b []byte, letter byte) int
