package serve

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/warcmill/warcmill/internal/account"
)

// policy allows the app's own style sheet, script, icon and frame, should markup ever get past a template.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; frame-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var commonHeaders = map[string]string{
	"Content-Security-Policy":      policy,
	"X-Content-Type-Options":       "nosniff",
	"Referrer-Policy":              "no-referrer",
	"X-DNS-Prefetch-Control":       "off",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cache-Control":                "private, no-cache",
}

// guard passes on only the requests that a user of this server can have meant.
func (s *server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range commonHeaders {
			w.Header().Set(name, value)
		}
		if refusal := s.refusal(r); refusal != nil {
			// The page of a refusal lists no directory, since a stranger may be reading it.
			newCall(r, nil).fail(refusal).send(w)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *server) refusal(r *http.Request) *problem {
	switch host := hostName(r.Host); {
	case !s.answersTo(host):
		return newProblem(http.StatusMisdirectedRequest, "unknown-host", "This server does not answer under that name",
			"To reach it as %q, start it with --allow-host and that name.", host)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		return newProblem(http.StatusMethodNotAllowed, "read-only", "This server only reads", "It takes GET and HEAD.")
	case isCrossSite(r):
		p := newProblem(http.StatusForbidden, "cross-site", "Another site has sent you here", "This server answers only its own pages, and addresses that you open yourself.")
		return p.withWayOut("Go to the start page", "/")
	}
	return nil
}

// answersTo accepts any IP address, since DNS rebinding needs a name.
func (s *server) answersTo(host string) bool {
	_, err := netip.ParseAddr(host)
	return err == nil || host == "localhost" || slices.Contains(s.hosts, host)
}

// isCrossSite counts another port of the same host as another site.
func isCrossSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	_, host, _ := strings.Cut(origin, "://")
	return origin != "" && !strings.EqualFold(host, r.Host)
}

// hostName drops the port, which a tunnel or a proxy may have changed.
func hostName(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

func hostNames(given []string) (names []string, err error) {
	for _, host := range given {
		if host == "" || strings.ContainsAny(host, "/*, ") {
			return nil, account.Usagef("{allow-host} takes one name, such as search.example.com, and not %q", host)
		}
		names = append(names, hostName(host))
	}
	return names, nil
}
