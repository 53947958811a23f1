package carrier

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestProxyHeaders(t *testing.T) {
	const (
		self, refused = "pipe", ""
		addresses     = "\xcb\x00\x71\x09" + "\x0a\x00\x00\x09" + "\x13\x88\x1c\xff"
	)
	six := strings.Repeat("\x00", 15) + "\x09"
	for header, want := range map[string]string{
		"PROXY TCP4 203.0.113.9 10.0.0.9 5000 7423\r\n":                 "203.0.113.9:5000",
		"PROXY TCP6 2001:db8::1 ::1 5000 7423\r\n":                      "[2001:db8::1]:5000",
		"PROXY UNKNOWN\r\n":                                             self,
		"PROXY TCP4 203.0.113.9 10.0.0.9 70000 7423\r\n":                refused,
		"PROXY TCP4 203.0.113.9\r\n":                                    refused,
		"PROXY UNKNOWN " + strings.Repeat("x", 100) + "\r\n":            refused,
		"GET / HTTP/1.1\r\n":                                            refused,
		proxySignature + "\x21\x11\x00\x0c" + addresses:                 "203.0.113.9:5000",
		proxySignature + "\x21\x11\x00\x0d" + addresses + "x":           "203.0.113.9:5000",
		proxySignature + "\x21\x21\x00\x24" + six + six + addresses[8:]: "[::9]:5000",
		proxySignature + "\x20\x11\x00\x0c" + addresses:                 self, // a health check
		proxySignature + "\x21\x00\x00\x00":                             self,
		proxySignature + "\x21\x11\x00\x0b" + addresses:                 refused,
		proxySignature + "\x31\x11\x00\x0c" + addresses:                 refused,
		proxySignature + "\x21\x11\xff\xff" + addresses:                 refused,
	} {
		near, far := net.Pipe()
		go func() {
			io.WriteString(far, header+"rest")
			far.Close()
		}()
		conn, err := readProxyHeader(near)
		rest, _ := io.ReadAll(near)
		if want == refused {
			require.Error(t, err, "%q", header)
			continue
		}
		require.NoError(t, err, "%q", header)
		require.Equal(t, want, conn.RemoteAddr().String())
		require.Equal(t, "rest", string(rest))
	}
}
