// Package pdfium holds PDFium, as go-pdfium compiles it to WebAssembly. That module
// embeds it uncompressed and links all of its API, which would add 6 MB to a program.
package pdfium

import (
	_ "embed"

	"github.com/klauspost/compress/zstd"
)

// After an upgrade of go-pdfium, go generate renews the copy.
//
//go:generate sh -c "zstd -19 --force --no-progress -o pdfium.wasm.zst \"`go list -m -f {{.Dir}} github.com/klippa-app/go-pdfium`/internal/pdfium_wasm/pdfium.wasm\""
//go:embed pdfium.wasm.zst
var compressed []byte

// Binary unpacks the WebAssembly module.
func Binary() ([]byte, error) {
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(compressed, nil)
}
