package ws

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// origins are [Options.Origins] in lower case, ready for [path.Match].
type origins []string

func parseOrigins(given []string) (origins, error) {
	var patterns origins
	for _, origin := range given {
		pattern := strings.ToLower(strings.TrimSpace(origin))
		if !strings.HasSuffix(pattern, "://") {
			pattern = strings.TrimSuffix(pattern, "/")
		}
		if pattern == "" {
			continue // it would match the origin "null", which any site can give a frame
		}
		pattern = escapeIPv6(pattern)
		if _, err := path.Match(pattern, ""); err != nil {
			return nil, fmt.Errorf("origin %q: %w", origin, err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

// escapeIPv6 keeps the brackets of an address from being read as a character class.
func escapeIPv6(pattern string) string {
	before, rest, _ := strings.Cut(pattern, "[")
	inside, after, closed := strings.Cut(rest, "]")
	ip, err := netip.ParseAddr(inside)
	if !closed || err != nil {
		return pattern
	}
	return before + `\[` + ip.String() + `\]` + after
}

// allow reports whether a request comes from no page, from a page of the host that
// it asks, or from a page that is listed.
func (o origins) allow(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	page, err := url.Parse(strings.ToLower(origin))
	if err != nil {
		return false
	}
	return slices.ContainsFunc(hostSpellings(page), func(host string) bool {
		return strings.EqualFold(host, r.Host) || o.match(page.Scheme, host)
	})
}

func (o origins) match(scheme, host string) bool {
	return slices.ContainsFunc(o, func(pattern string) bool {
		name := host
		if strings.Contains(pattern, "://") {
			name = scheme + "://" + host
		}
		matched, _ := path.Match(pattern, name) // parseOrigins has checked the pattern
		return matched
	})
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// hostSpellings returns a page's host: with and without its port, if that is the default.
func hostSpellings(page *url.URL) []string {
	port, known := defaultPorts[page.Scheme]
	if !known || page.Port() != "" && page.Port() != port {
		return []string{page.Host}
	}
	bare := strings.TrimSuffix(page.Host, ":"+port)
	return []string{bare, bare + ":" + port}
}
