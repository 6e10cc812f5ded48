package polite

import (
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/safetext"
)

// Redact returns an HTTP(S) URL without its user, password and signing
// parameters. Other parameters stay, since they may be all that tells two
// files apart. It works on the text, so a malformed URL is cleaned too.
func Redact(rawURL string) string {
	scheme, rest, ok := strings.Cut(rawURL, "://")
	if !ok {
		return rawURL
	}
	rest, query, _ := strings.Cut(dropUser(rest), "?")
	kept := slices.DeleteFunc(strings.Split(query, "&"), isSecret)
	if len(kept) > 0 {
		rest += "?" + strings.Join(kept, "&")
	}
	return scheme + "://" + rest
}

// HasSecret reports whether Redact would remove credentials from rawURL.
func HasSecret(rawURL string) bool { return Redact(rawURL) != strings.TrimSuffix(rawURL, "?") }

// Scrub makes a message from elsewhere fit to show: one short line, in which
// URLs have neither a password nor a query string.
func Scrub(message string) string {
	words := strings.Fields(message)
	for i, word := range words {
		if head, query, _ := strings.Cut(word, "?"); strings.Contains(query, "=") {
			word = head
		}
		words[i] = Redact(word)
	}
	const maxLength = 400
	message = strings.Join(words, " ")
	if len(message) > maxLength {
		message = message[:maxLength] + "..."
	}
	return safetext.Line(message)
}

// dropUser removes "user:password@" from what follows the scheme.
func dropUser(rest string) string {
	end := strings.IndexAny(rest, "/?#")
	if end < 0 {
		end = len(rest)
	}
	if at := strings.LastIndexByte(rest[:end], '@'); at >= 0 {
		return rest[at+1:]
	}
	// A password pasted with a raw "/" or "#" looks like a port that is no number.
	_, port, _ := strings.Cut(rest[strings.LastIndexByte(rest[:end], ']')+1:end], ":")
	if strings.Trim(port, "0123456789") != "" {
		return rest[strings.LastIndexByte(rest, '@')+1:]
	}
	return rest
}

func isSecret(parameter string) bool {
	name, _, _ := strings.Cut(strings.ToLower(parameter), "=")
	switch name {
	case "", "sig", "code", "pwd", "pass", "jwt", "expires", "policy", "key-pair-id", "googleaccessid", "hdnts",
		"sv", "se", "st", "sp", "sr", "ss", "srt", "spr", "sip", "skoid", "sktid", "skt", "ske", "sks", "skv":
		return true
	}
	parts := []string{"x-amz-", "x-goog-", "sign", "token", "key", "secret", "auth", "credential", "passw", "session", "hmac"}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}
