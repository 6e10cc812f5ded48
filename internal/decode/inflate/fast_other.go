//go:build !amd64 || purego

package inflate

// useAssembly is never true here. Tests read it.
var useAssembly = false

func (z *Reader) fastLoop(buf []byte, n int) int { return z.fastLoopGo(buf, n) }
