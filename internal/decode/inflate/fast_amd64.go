//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

// useAssembly is a variable so that tests can run both loops.
var useAssembly = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

func (z *Reader) fastLoop(buf []byte, n int) int {
	if useAssembly {
		return fastLoopAVX2(z, buf, n)
	}
	return z.fastLoopGo(buf, n)
}

//go:noescape
func fastLoopAVX2(z *Reader, buf []byte, n int) int
