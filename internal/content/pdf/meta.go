package pdf

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strings"
	"time"

	"github.com/warcmill/warcmill/internal/content/doctext"
)

var datePrefix = pattern(`^(?:D:)?(\d{4})-?(\d\d)-?(\d\d)`)

// day reads a date as PDF or XMP writes it, in the file's own time zone.
func day(date string) string {
	parts := datePrefix().FindStringSubmatch(date)
	if parts == nil {
		return ""
	}
	parsed, err := time.Parse(time.DateOnly, strings.Join(parts[1:], "-"))
	// Programs that know no date write the first day of their calendar.
	if err != nil || parsed.Year() <= 1970 {
		return ""
	}
	return parsed.Format(time.DateOnly)
}

type xmpPacket struct {
	Descriptions []struct {
		Titles           []string `xml:"title>Alt>li"`
		Authors          []string `xml:"creator>Seq>li"`
		Created          string   `xml:"CreateDate"`
		CreatedAttribute string   `xml:"CreateDate,attr"`
	} `xml:"RDF>Description"`
}

// fillFromXMP adds what the information dictionary lacks.
func fillFromXMP(result *doctext.Result, data []byte) {
	if result.Title != "" && result.Author != "" && result.Published != "" {
		return
	}
	var packet xmpPacket
	err := xml.Unmarshal(findXMP(data), &packet)
	if err != nil {
		return
	}
	for _, description := range packet.Descriptions {
		for _, title := range description.Titles {
			result.Title = cmp.Or(result.Title, cleanLine(title))
		}
		authors := cleanLine(strings.Join(description.Authors, "; "))
		result.Author = cmp.Or(result.Author, strings.Trim(authors, "; "))
		result.Published = cmp.Or(result.Published, day(description.Created), day(description.CreatedAttribute))
	}
}

// findXMP returns the packet of the catalog, if neither is compressed. Pictures have
// packets too, so the first one in the file will not do.
func findXMP(data []byte) []byte {
	const mostBytes = 1 << 20
	if !bytes.Contains(data, []byte("<x:xmpmeta")) {
		return nil
	}
	var metadata int
	packets := map[int][]byte{}
	for object := range objectsOf(data) {
		if object.is("Catalog") {
			metadata = object.reference("Metadata")
		}
		if object.is("Metadata") && len(object.stream) <= mostBytes {
			packets[object.number] = object.stream
		}
	}
	return packets[metadata]
}
