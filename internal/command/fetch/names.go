package fetch

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/warcmill/warcmill/internal/content/weburl"
)

// extensions is fixed, where the system's table differs between machines.
var extensions = map[string]string{
	"text/html": "html", "application/xhtml+xml": "html", "text/css": "css", "text/csv": "csv", "text/calendar": "ics",
	"text/xml": "xml", "application/xml": "xml", "application/rss+xml": "xml", "application/atom+xml": "xml",
	"application/json": "json", "application/ld+json": "json", "text/javascript": "js", "application/javascript": "js",
	"application/pdf": "pdf", "application/msword": "doc", "application/rtf": "rtf", "application/epub+zip": "epub",
	"application/vnd.ms-excel": "xls", "application/vnd.ms-powerpoint": "ppt",
	"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   "docx",
	"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         "xlsx",
	"application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
	"application/zip": "zip", "application/gzip": "gz", "text/plain": "txt",
	"image/jpeg": "jpg", "image/png": "png", "image/gif": "gif", "image/webp": "webp", "image/avif": "avif",
	"image/svg+xml": "svg", "image/tiff": "tif", "audio/mpeg": "mp3", "video/mp4": "mp4", "video/webm": "webm",
}

var (
	plainExtension = regexp.MustCompile(`^\.[a-z0-9]{1,8}$`)
	// activeExtension acts on a click, or on being shown in a folder.
	activeExtension = regexp.MustCompile(`^\.(lnk|url|scf|desktop|exe|com|bat|cmd|scr|pif|hta|vbs|command)$`)
	// windowsDevice cannot be a directory there, whatever follows the dot.
	windowsDevice = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
	payloadName   = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]*/(\d{7,8})-[a-z0-9-]+\.[a-z0-9]+$`)
)

// payloadPath names the payload of a selection's record, as in
// example.com/0000012-annual-report.pdf. The number alone makes it unique, on
// file systems that ignore case too. The rest is a hint, in plain letters.
func payloadPath(index int, pageURL, mediaType string) string {
	host := cmp.Or(slug(weburl.Host(pageURL), ".", 100), "no-host")
	if windowsDevice.MatchString(host) {
		host = "host-" + host
	}
	base, _, _ := strings.Cut(pageURL, "#")
	base, _, _ = strings.Cut(base, "?")
	if _, rest, ok := strings.Cut(base, "://"); ok {
		_, base, _ = strings.Cut(rest, "/")
	}
	if plain, err := url.PathUnescape(base); err == nil {
		base = plain
	}
	base = strings.ToLower(path.Base(base))
	own := path.Ext(base)
	if !plainExtension.MatchString(own) || activeExtension.MatchString(own) {
		own = ""
	}
	extension := cmp.Or(extensions[strings.ToLower(mediaType)], strings.TrimPrefix(own, "."), "bin")
	return fmt.Sprintf("%s/%07d-%s.%s", host, index+1, cmp.Or(slug(strings.TrimSuffix(base, own), "", 60), "index"), extension)
}

// isPayloadPath reports whether payloadPath can give name for a selection of n records.
func isPayloadPath(name string, n int64) bool {
	m := payloadName.FindStringSubmatch(name)
	if m == nil {
		return false
	}
	number, _ := strconv.ParseInt(m[1], 10, 64)
	return number <= n
}

// slug keeps ASCII letters, digits, hyphens and the bytes of more, and puts a
// hyphen for each run of others.
func slug(text, more string, limit int) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && !strings.ContainsRune(more, r)
	})
	text = strings.Join(words, "-")
	return strings.Trim(text[:min(len(text), limit)], "-"+more)
}
