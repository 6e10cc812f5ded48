package htmltest

// A Fence is memory between two pages that fault when touched, on systems that
// allow it. It shows that assembly code stays inside its buffers.
type Fence []byte

// Place returns a copy of b with spare bytes of capacity, which touches the
// start of the fence or, if atEnd is set, its end.
func (f Fence) Place(b []byte, spare int, atEnd bool) []byte {
	start, size := 0, len(b)+spare
	if atEnd {
		start = len(f) - size
	}
	return append(f[start:start:start+size], b...)
}

const fenceSize = 1 << 20
