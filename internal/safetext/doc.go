// Package safetext keeps crawled text from acting on a terminal or in a message, by
// making its control characters visible.
//
// Control characters (C0, DEL, C1, the line and paragraph separators, and the
// embeddings, overrides and isolates of bidirectional text) become visible
// escapes such as \n, \x1b and \u202e. Each byte that is not UTF-8 becomes
// U+FFFD.
//
// It imports nothing of this module.
package safetext
