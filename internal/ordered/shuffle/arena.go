package shuffle

import "encoding/binary"

const (
	chunkBits = 18
	chunkSize = 1 << chunkBits
	// maxMemory keeps every ref within 32 bits.
	maxMemory = 2 << 30
	// A pair starts with the sizes of its key, its value and the value's room.
	pairHeader = 12
	// moved is the value size of a pair that outgrew its room.
	moved = 1<<32 - 1
)

// ref locates a pair in an arena. Later pairs have larger refs.
type ref uint32

// arena holds pairs in chunks without pointers, which the garbage collector
// need not scan and the next batch uses again.
type arena struct {
	chunks, free [][]byte
	size         int64
	count        int
	touched      byte
}

// add stores a pair, with room for its value to grow to that many bytes.
func (a *arena) add(key, value []byte, room int) ref {
	need := pairHeader + len(key) + room
	last := len(a.chunks) - 1
	if last < 0 || len(a.chunks[last])+need > chunkSize {
		a.chunks = append(a.chunks, a.newChunk(need))
		last++
	}
	at := len(a.chunks[last])
	a.chunks[last] = a.chunks[last][:at+need]
	pair := a.chunks[last][at:]
	binary.LittleEndian.PutUint32(pair, uint32(len(key)))
	binary.LittleEndian.PutUint32(pair[4:], uint32(len(value)))
	binary.LittleEndian.PutUint32(pair[8:], uint32(room))
	copy(pair[pairHeader+copy(pair[pairHeader:], key):], value)
	a.count++
	return ref(last<<chunkBits | at)
}

func (a *arena) newChunk(need int) (chunk []byte) {
	if n := len(a.free); n > 0 && need <= chunkSize {
		chunk, a.free = a.free[n-1], a.free[:n-1]
	} else {
		chunk = make([]byte, 0, max(need, chunkSize))
	}
	a.size += int64(cap(chunk))
	return chunk
}

func (a *arena) at(r ref) []byte { return a.chunks[r>>chunkBits][r&(chunkSize-1):] }

// touch starts to bring a pair into the cache. Go has no prefetch, but loads
// that nothing waits for overlap just as well.
func (a *arena) touch(r ref) { a.touched += a.at(r)[0] }

func (a *arena) key(r ref) []byte {
	pair := a.at(r)
	return pair[pairHeader:][:binary.LittleEndian.Uint32(pair)]
}

func (a *arena) value(r ref) []byte {
	pair := a.at(r)
	return pair[pairHeader+binary.LittleEndian.Uint32(pair):][:binary.LittleEndian.Uint32(pair[4:])]
}

// setValue replaces a pair's value, and returns where the pair now is.
func (a *arena) setValue(r ref, value []byte) ref {
	pair := a.at(r)
	if len(value) > int(binary.LittleEndian.Uint32(pair[8:])) {
		binary.LittleEndian.PutUint32(pair[4:], moved)
		a.count--
		return a.add(a.key(r), value, len(value)+len(value)/2)
	}
	binary.LittleEndian.PutUint32(pair[4:], uint32(len(value)))
	copy(a.value(r), value)
	return r
}

// each visits the pairs in the order in which they were added.
func (a *arena) each(visit func(ref)) {
	for i, chunk := range a.chunks {
		for at := 0; at < len(chunk); {
			if binary.LittleEndian.Uint32(chunk[at+4:]) != moved {
				visit(ref(i<<chunkBits | at))
			}
			at += pairHeader + int(binary.LittleEndian.Uint32(chunk[at:])+binary.LittleEndian.Uint32(chunk[at+8:]))
		}
	}
}

func (a *arena) reset() {
	for _, chunk := range a.chunks {
		if cap(chunk) == chunkSize {
			a.free = append(a.free, chunk[:0])
		}
	}
	clear(a.chunks)
	a.chunks, a.size, a.count = a.chunks[:0], 0, 0
}
