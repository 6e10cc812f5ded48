// Package inventory is the list of WARC files that a crawl keeps beside its state.
// It shows that files or state were lost, also to readers that cannot open the state.
package inventory

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// Path is where the list lies in a crawl's directory.
const Path = "_crawl/inventory"

// IndexFile is the name of the crawl's index.
const IndexFile = "index.cdxj"

// OutcomeFile is the name of the rows that say what became of each URL of a fill.
const OutcomeFile = "urls.jsonl"

// IsState reports whether a name lies in the state of a crawl, where no file is an input.
func IsState(name string) bool {
	return strings.Contains("/"+filepath.ToSlash(name), "/"+path.Dir(Path)+"/")
}

// FileName matches the WARC files of any crawl, and captures their serial number. On many
// machines, the partition and its owner come before that.
var FileName = regexp.MustCompile(`^(?:crawl|fill)-\d{14}-\w{4}(?:-p\d+-\w+)?-(\d{5,})\.warc\.gz(?:\.open)?$`)

// List is what a crawl has written.
type List struct {
	Files []File `json:"files"`
	// IndexSize is 0 if the index is empty, or its size is not known.
	IndexSize int64 `json:"index_size,omitempty"`
	// IndexBehind says that the files hold records which the index lacks.
	IndexBehind bool `json:"index_behind,omitempty"`
}

// OpenSuffix ends the name of a file that is being written.
const OpenSuffix = ".open"

// File is what the state has committed of a WARC file. The list may lag behind the
// state, but is never ahead of it.
type File struct {
	// Name is without OpenSuffix.
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Open says that the file may have grown since.
	Open bool `json:"open,omitempty"`
	// MayLeave says that the file was uploaded, or moved away on purpose.
	MayLeave bool `json:"may_leave,omitempty"`
}

// Encode writes a line with a checksum, and then the list.
func Encode(list List) []byte {
	body, _ := json.Marshal(list) // strings and integers always encode
	return fmt.Appendf(nil, "%s\n%s", checksum(body), body)
}

// Decode is the reverse of Encode.
func Decode(data []byte) (list List, err error) {
	sum, body, _ := bytes.Cut(data, []byte("\n"))
	if string(sum) != checksum(body) {
		return List{}, errors.New("its checksum does not match")
	}
	err = json.Unmarshal(body, &list)
	return list, err
}

func checksum(body []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(body)) }
