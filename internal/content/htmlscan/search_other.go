//go:build !amd64 || purego

package htmlscan

func markTags(m *marks, window []byte) int { return markTagsGo(m, window) }

func indexRawStop(b []byte, letter byte) int { return indexRawStopGo(b, letter) }

func labelTags(labels []label, m *marks, src []byte) { labelTagsGo(labels, m, src) }

// findQuoted leaves every attribute to readAttr.
func findQuoted(*quotedAttrs, []byte, int, int) int { return 0 }

func skipUnhinted(*Hints, []byte) int { return 0 }
