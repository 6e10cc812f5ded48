// Package jsonld gives jobs the reader of JSON-LD that package page uses too.
package jsonld

import "github.com/warcmill/warcmill/internal/content/jsonld"

type (
	// Block is the content of one script.
	Block = jsonld.Block
	// Finder finds the blocks of a page.
	Finder = jsonld.Finder
	// Value is compact JSON.
	Value = jsonld.Value
)

// IsType reports whether the type attribute of a script marks JSON-LD.
func IsType(attribute []byte) bool { return jsonld.IsType(attribute) }

// TypeName drops the prefix of a schema.org type.
func TypeName(name string) string { return jsonld.TypeName(name) }
