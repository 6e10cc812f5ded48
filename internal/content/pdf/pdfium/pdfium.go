// Package pdfium gives access to PDFium, as go-pdfium compiles it to WebAssembly. That module
// offers it only behind all of its API, which would add 2 MB to a program.
package pdfium

import (
	_ "unsafe" // The linkname needs it.

	_ "github.com/klippa-app/go-pdfium/experimental/wazy" // It links the package that embeds the module.
)

//go:linkname module github.com/klippa-app/go-pdfium/internal/pdfium_wasm.Module
var module []byte

// Binary returns the WebAssembly module, which must not be changed.
func Binary() []byte { return module }
