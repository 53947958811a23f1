package carrier

import (
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/netwire/proxyheader"
)

func TestAProxyHeaderIsReadAndNoMore(t *testing.T) {
	const self, refused = "pipe", ""
	for header, want := range map[string]string{
		"PROXY TCP6 ::ffff:203.0.113.9 ::1 5000 7423\r\n": "203.0.113.9:5000",
		"PROXY TCP4 203.0.113.9 junk 5000 7423\r\n":       refused,
		proxyheader.SignatureV2 + "\x20\x00\x00\x01x":     self,
		proxyheader.SignatureV2 + "\x21\x11\xff\xff":      refused, // it ends early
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
