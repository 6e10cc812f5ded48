package office

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strings"
)

const (
	localSignature      = "PK\x03\x04"
	descriptorSignature = "PK\x07\x08"
	directorySignature  = "PK\x01\x02"
	endSignature        = "PK\x05\x06"

	localHeaderSize, endSize      = 30, 22
	flagEncrypted, flagDescriptor = 1, 8
)

var le = binary.LittleEndian

// An entry is a file in a zip file.
type entry struct {
	name          string
	stored        []byte
	method, flags uint16
	checksum      uint32
	// size is only what the entry claims.
	size  uint64
	isCut bool
	// fault is reported if the entry is needed.
	fault error
}

// An archive is a zip file, which may have lost its end.
type archive struct {
	entries []*entry
	byName  map[string]*entry
	isCut   bool
}

// nameKey evens out the spellings of a name: OOXML ignores case, and some writers use backslashes.
func nameKey(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

func (a *archive) find(name string) *entry { return a.byName[nameKey(name)] }

func (a *archive) has(name string) bool { return a.find(name) != nil }

func (a *archive) add(e *entry) {
	a.entries = append(a.entries, e)
	a.byName[nameKey(e.name)] = e
}

// openArchive lists the entries of data. With an error, it still returns those that it found.
func openArchive(data []byte) (*archive, error) {
	a := &archive{byName: map[string]*entry{}}
	directoryErr := a.readDirectory(data)
	if directoryErr == nil {
		return a, nil
	}
	rest := a.walk(data)
	end := bytes.LastIndex(rest, []byte(endSignature))
	switch {
	case len(a.entries) > maxEntries, errors.Is(directoryErr, errManyEntries):
		return a, errManyEntries
	case end >= 0 && end+endSize <= len(rest) && end+endSize+int(le.Uint16(rest[end+endSize-2:])) <= len(rest):
		return a, fmt.Errorf("the zip directory is damaged: %w", directoryErr)
	case len(rest) >= len(localSignature) && !hasPrefix(rest, "PK"):
		return a, fmt.Errorf("the zip file has no directory, and no entry at byte %d", len(data)-len(rest))
	}
	a.isCut = true
	return a, nil
}

func (a *archive) readDirectory(data []byte) error {
	// archive/zip would take memory for any number of entries.
	if bytes.Count(data, []byte(directorySignature)) > maxEntries {
		return errManyEntries
	}
	directory, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	var entries []*entry
	firstOffset := int64(len(data))
	for _, f := range directory.File {
		e := &entry{name: f.Name, method: f.Method, flags: f.Flags, checksum: f.CRC32, size: f.UncompressedSize64}
		entries = append(entries, e)
		offset, err := f.DataOffset()
		if err != nil || offset < 0 || offset > int64(len(data)) || f.CompressedSize64 > uint64(int64(len(data))-offset) {
			e.fault = errors.New("it is not where the zip directory says")
			continue
		}
		e.stored = data[offset:][:f.CompressedSize64]
		firstOffset = min(firstOffset, offset)
	}
	// A file that is cut after an embedded zip file seems to have that one's directory.
	first, rest := readLocal(data)
	if first == nil || firstOffset > int64(bodyOffset(data)) && isCutAfter(rest) {
		return zip.ErrFormat
	}
	for _, e := range entries {
		a.add(e)
	}
	return nil
}

// isCutAfter reports whether the entries in data are followed by no end of a directory.
func isCutAfter(data []byte) bool {
	others := archive{byName: map[string]*entry{}}
	return !bytes.Contains(others.walk(data), []byte(endSignature))
}

// walk adds the entries that local headers announce, and returns what follows them.
func (a *archive) walk(data []byte) []byte {
	for len(a.entries) <= maxEntries {
		e, rest := readLocal(data)
		if e == nil {
			break
		}
		a.add(e)
		data = rest
	}
	return data
}

func bodyOffset(header []byte) int {
	return localHeaderSize + int(le.Uint16(header[26:])) + int(le.Uint16(header[28:]))
}

// readLocal returns the entry that data starts with, or nil, and what follows it.
func readLocal(data []byte) (e *entry, rest []byte) {
	if !hasPrefix(data, localSignature) || len(data) < localHeaderSize || len(data) < bodyOffset(data) {
		return nil, data
	}
	nameEnd := localHeaderSize + int(le.Uint16(data[26:]))
	e = &entry{
		name:     string(data[localHeaderSize:nameEnd]),
		flags:    le.Uint16(data[6:]),
		method:   le.Uint16(data[8:]),
		checksum: le.Uint32(data[14:]),
		size:     uint64(le.Uint32(data[22:])),
	}
	extra, body := data[nameEnd:bodyOffset(data)], data[bodyOffset(data):]
	if e.flags&flagDescriptor != 0 {
		return e, e.findDescriptor(body)
	}
	storedSize := uint64(le.Uint32(data[18:]))
	if storedSize == math.MaxUint32 {
		e.size, storedSize = zip64Sizes(extra)
	}
	if storedSize > uint64(len(body)) {
		e.stored, e.isCut = body, true
		return e, nil
	}
	e.stored = body[:storedSize]
	return e, body[storedSize:]
}

func zip64Sizes(extra []byte) (size, storedSize uint64) {
	for len(extra) >= 20 {
		if le.Uint16(extra) == 1 {
			return le.Uint64(extra[4:]), le.Uint64(extra[12:])
		}
		extra = extra[min(len(extra), 4+int(le.Uint16(extra[2:]))):]
	}
	return 0, math.MaxUint64
}

// findDescriptor ends an entry whose sizes follow it, and returns what follows those.
// The right descriptor is the one that states its own distance from the start.
func (e *entry) findDescriptor(body []byte) []byte {
	for at := 0; ; at++ {
		skipped := bytes.Index(body[at:], []byte("PK"))
		if skipped < 0 {
			e.stored, e.isCut = body, true
			return nil
		}
		at += skipped
		rest := body[at:]
		switch {
		case hasPrefix(rest, descriptorSignature) && len(rest) >= 16 && int(le.Uint32(rest[8:])) == at:
			e.stored, e.checksum, e.size = body[:at], le.Uint32(rest[4:]), uint64(le.Uint32(rest[12:]))
			if hasPrefix(rest[16:], "PK") {
				return rest[16:]
			}
			return rest[min(len(rest), 24):] // Zip64 has longer sizes.
		case (hasPrefix(rest, localSignature) || hasPrefix(rest, directorySignature)) && at >= 12 && int(le.Uint32(body[at-8:])) == at-12:
			// The descriptor's signature is optional.
			e.stored, e.checksum, e.size = body[:at-12], le.Uint32(body[at-12:]), uint64(le.Uint32(body[at-4:]))
			return rest
		}
	}
}
