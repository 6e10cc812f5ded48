//go:build !amd64 || purego

package htmlscan

func markTags(m *marks, window []byte) int { return markTagsGo(m, window) }

func indexRawStop(b []byte, letter byte) int { return indexRawStopGo(b, letter) }
