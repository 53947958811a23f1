package proxyheader

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const addresses = "\xcb\x00\x71\x09" + "\x0a\x00\x00\x09" + "\x13\x88\x1c\xff"

func TestAHeaderGivesItsClientAndItsSize(t *testing.T) {
	nobody := netip.AddrPort{}.String()
	six := strings.Repeat("\x00", 15) + "\x09"
	for header, want := range map[string]string{
		"PROXY TCP4 203.0.113.9 10.0.0.9 5000 0\r\n":                  "203.0.113.9:5000",
		"PROXY TCP6 2001:DB8::1 ::1 5000 7423\r\n":                    "[2001:db8::1]:5000",
		"PROXY TCP6 2001:db8::1 10.0.0.9 5000 7423\r\n":               "[2001:db8::1]:5000", // nginx mixes families
		"PROXY TCP4 203.0.113.9 ::1 5000 7423\r\n":                    "203.0.113.9:5000",
		"PROXY UNKNOWN\r\n":                                           nobody,
		"PROXY UNKNOWN " + strings.Repeat("x", 91) + "\r\n":           nobody,
		SignatureV2 + "\x21\x11\x00\x0c" + addresses:                  "203.0.113.9:5000",
		SignatureV2 + "\x21\x12\x00\x0f" + addresses + "\x04\x00\x00": "203.0.113.9:5000",
		SignatureV2 + "\x21\x21\x00\x24" + six + six + addresses[8:]:  "[::9]:5000",
		SignatureV2 + "\x20\xff\x00\x0c" + addresses:                  nobody, // a health check
		SignatureV2 + "\x21\x00\x00\x00":                              nobody,
		SignatureV2 + "\x21\x10\x00\x0c" + addresses:                  nobody,
		SignatureV2 + "\x21\x31\x00\xd8" + strings.Repeat("/", 216):   nobody,
	} {
		client, size, err := Parse([]byte(header + "rest"))
		require.NoError(t, err, "%q", header)
		require.Equal(t, want, client.String(), "%q", header)
		require.Equal(t, len(header), size, "%q", header)
		for cut := range len(header) {
			_, size, err := Parse([]byte(header[:cut]))
			require.NoError(t, err, "%q", header[:cut])
			require.True(t, cut < size && size <= len(header), "%q asks for %d bytes", header[:cut], size)
		}
	}
}

func TestWhatTheSpecificationForbidsIsRefused(t *testing.T) {
	for header, want := range map[string]error{
		"GET / HTTP/1.1\r\n": errSignature,
		"PROXY UNKNOWN " + strings.Repeat("x", 92) + "\r\n": errNoEnd,
		"PROXY UDP4 203.0.113.9 10.0.0.9 5000 7423\r\n":     errFamily,
		"PROXY TCP4 203.0.113.9\r\n":                        errAddress,
		"PROXY TCP4 203.0.113.9  10.0.0.9 5000 7423\r\n":    errAddress,
		"PROXY TCP4 203.0.113.9 junk 5000 7423\r\n":         errAddress,
		"PROXY TCP4 203.0.113.9 10.0.0.9 5000 junk\r\n":     errAddress,
		"PROXY TCP4 203.0.113.9 10.0.0.9 70000 7423\r\n":    errAddress,
		"PROXY TCP4 203.0.113.9 10.0.0.9 05000 7423\r\n":    errAddress,
		"PROXY TCP4 203.0.113.09 10.0.0.9 5000 7423\r\n":    errAddress,
		"PROXY TCP4 2001:db8::1 10.0.0.9 5000 7423\r\n":     errAddress,
		"PROXY TCP6 203.0.113.9 ::1 5000 7423\r\n":          errAddress,
		"PROXY TCP6 fe80::1%eth0 ::1 5000 7423\r\n":         errAddress,
		SignatureV2 + "\x31\x11\x00\x0c" + addresses:        errCommand,
		SignatureV2 + "\x22\x11\x00\x0c" + addresses:        errCommand,
		SignatureV2 + "\x21\x41\x00\x0c" + addresses:        errFamily,
		SignatureV2 + "\x21\x13\x00\x0c" + addresses:        errFamily,
		SignatureV2 + "\x21\x11\x00\x0b" + addresses:        errAddress,
	} {
		_, _, err := Parse([]byte(header))
		require.ErrorIs(t, err, want, "%q", header)
	}
}
