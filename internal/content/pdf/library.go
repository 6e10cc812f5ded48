package pdf

import (
	"context"
	"encoding/binary"
	"errors"
	"unicode/utf16"

	"github.com/samyfodil/wazy/api"
)

// A library is an instance of PDFium, whose C functions are called by name. After the
// first failure every call returns 0, so err needs a check only before a result is used.
type library struct {
	ctx       context.Context
	module    api.Module
	functions map[string]api.Function
	stack     [4]uint64
	err       error
}

// A pointer is an address in a library's memory, or 0.
type pointer = int32

func (l *library) fail(cause string) {
	if l.err == nil {
		l.err = errors.New(cause)
	}
}

// call is for a function whose parameters and result have 32 bits.
func (l *library) call(name string, args ...int32) int32 {
	function, ok := l.functions[name]
	if !ok {
		function = l.module.ExportedFunction(name)
		l.functions[name] = function
	}
	if function == nil {
		l.fail("there is no function " + name)
	}
	if l.err != nil {
		return 0
	}
	for i, arg := range args {
		l.stack[i] = api.EncodeI32(arg)
	}
	l.err = function.CallWithStack(l.ctx, l.stack[:])
	if l.err != nil {
		return 0
	}
	return api.DecodeI32(l.stack[0])
}

// require is call for a function that returns 0 if it fails.
func (l *library) require(name string, args ...int32) int32 {
	result := l.call(name, args...)
	if result == 0 {
		l.fail(name + " returned 0")
	}
	return result
}

// store copies data into the library's memory.
func (l *library) store(data []byte) pointer {
	at := l.require("malloc", int32(max(len(data), 1)))
	if l.err == nil && !l.module.Memory().Write(uint32(at), data) {
		l.fail("a buffer is out of bounds")
	}
	return at
}

// receive returns what fill writes into a buffer of so many zeros.
func (l *library) receive(size int, fill func(buffer pointer)) []byte {
	data := make([]byte, size)
	at := l.store(data)
	fill(at)
	// The read cannot be out of bounds, unless store has failed.
	filled, _ := l.module.Memory().Read(uint32(at), uint32(size))
	copy(data, filled)
	l.call("free", at)
	return data
}

// decodeUTF16 drops the zero that ends a string of PDFium's.
func decodeUTF16(data []byte) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(data[2*i:])
	}
	if len(units) > 0 && units[len(units)-1] == 0 {
		units = units[:len(units)-1]
	}
	return string(utf16.Decode(units))
}
