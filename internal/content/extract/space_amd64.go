//go:build !purego

package extract

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func collapse(dst, src []byte, afterSpace bool) (written, read int) {
	// Text is nearly always part of a longer page, which gives the room.
	if useAVX2 && cap(src)-len(src) >= collapseSlack {
		return collapseAVX2(&dst[0], &src[0], len(src), afterSpace)
	}
	return collapseGo(dst, src, afterSpace)
}

// collapseAVX2 is collapseGo for the n bytes at src. It loads, and ignores, up
// to collapseSlack bytes after them.
//
//go:noescape
func collapseAVX2(dst, src *byte, n int, afterSpace bool) (written, read int)
