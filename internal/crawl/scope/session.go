// Package scope knows the URLs that a crawl should leave alone, and what in a URL
// only names a session.
package scope

import (
	"regexp"
	"slices"
	"strings"
)

var (
	sessionInPath = regexp.MustCompile(`(?i);(jsessionid|phpsessid|sessionid)=[^/?;]*|/\(S\([a-z0-9]{24}\)\)`)
	noise         = map[string]bool{
		"jsessionid": true, "phpsessid": true, "sessionid": true, "session_id": true, "sessid": true, "oscsid": true,
		"zenid": true, "cfid": true, "cftoken": true, "gclid": true, "fbclid": true, "msclkid": true,
	}
)

// WithoutSession removes session ids and click tracking, which make endless
// URLs of one page.
func WithoutSession(url string) string {
	if !strings.ContainsAny(url, "?;(") {
		return url
	}
	path, query, _ := strings.Cut(url, "?")
	if strings.ContainsAny(path, ";(") {
		path = sessionInPath.ReplaceAllLiteralString(path, "")
	}
	query = strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isNoise), "&")
	if query == "" {
		return path
	}
	return path + "?" + query
}

func isNoise(parameter string) bool {
	name, value, _ := strings.Cut(parameter, "=")
	name = strings.ToLower(name)
	// A short sid is more often the id of a story.
	return noise[name] || name == "sid" && len(value) >= 24 || strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "aspsessionid")
}
