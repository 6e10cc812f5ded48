// Package table writes and reads rows of typed cells, in every format. Below it are
// the encoding of Go values (codec), their columns (rows), and the choice and safe
// writing of a result (output).
//
// It may import content and every domain below that.
package table
