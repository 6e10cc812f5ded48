package weburl

import (
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Host returns the host of an absolute or scheme-relative URL: in lower case,
// without credentials, port, final dot or the brackets of an IPv6 address, and
// in Punycode if it is international. It does not validate. A URL without a
// host, such as mailto:x, gives "".
func Host(url string) string {
	url = strings.TrimSpace(url)
	rest, ok := strings.CutPrefix(url[len(schemeOf(url)):], "//")
	if !ok {
		return ""
	}
	start, end := 0, 0
	for ; end < len(rest); end++ {
		c := rest[end]
		if c == '/' || c == '?' || c == '#' || c == '\\' {
			break
		}
		if c == '@' {
			start = end + 1
		}
	}
	host := rest[start:end]
	if address, ok := strings.CutPrefix(host, "["); ok {
		host, _, _ = strings.Cut(address, "]")
	} else {
		host, _, _ = strings.Cut(host, ":")
	}
	return normalHost(host)
}

func normalHost(host string) string {
	host = strings.ToLower(host)
	if !isASCII(host) && len(host) <= maxHost {
		if ascii, err := idna.Lookup.ToASCII(host); err == nil {
			host = ascii
		}
	}
	return strings.TrimSuffix(host, ".")
}

// Domain returns the registered domain of a host: example.co.uk for
// www.example.co.uk. Private suffixes count, so each user's site on github.io
// is a domain. An IP address or a bare suffix is its own domain.
func Domain(host string) string {
	host = normalHost(host)
	if isAddress(host) {
		return host
	}
	suffix, _ := publicsuffix.PublicSuffix(host)
	if len(suffix) >= len(host) {
		return host
	}
	return host[strings.LastIndexByte(host[:len(host)-len(suffix)-1], '.')+1:]
}

// TLD returns the last label of a host: uk for www.example.co.uk. An IP address
// has none.
func TLD(host string) string {
	host = normalHost(host)
	if isAddress(host) {
		return ""
	}
	return lastLabel(host)
}

func lastLabel(host string) string { return host[strings.LastIndexByte(host, '.')+1:] }

// isAddress takes any host that ends in a number for an address, as browsers do.
func isAddress(host string) bool {
	return strings.Contains(host, ":") || strings.Trim(lastLabel(host), "0123456789") == ""
}
