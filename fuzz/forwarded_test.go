package fuzz_test

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/link"
)

// Whatever a client writes in X-Forwarded-For, it has the address that a trusted
// proxy appended. If no proxy did, it is refused or has an address in plain form.
func FuzzLinkForwardedFor(f *testing.F) {
	for _, claim := range []string{"", "198.51.100.7", "198.51.100.7:80, 10.0.0.2", "[2001:db8::1]:80", "fe80::1%\"", "::ffff:10.0.0.2", "unknown,,"} {
		f.Add(claim)
	}
	trusted := []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32"), netip.MustParsePrefix("10.0.0.0/8")}
	f.Fuzz(func(t *testing.T, claim string) {
		if len(claim) > 10_000 || strings.ContainsFunc(claim, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }) {
			return // HTTP doesn't carry it
		}
		synctest.Test(t, func(t *testing.T) {
			network, listener := simListener(t, "ws://:0", link.Options{TrustedProxies: trusted})
			peerOf := func(values ...string) (_ netip.Addr, accepted bool) {
				client, response, err := websocket.Dial(t.Context(), listener.URL(), &websocket.DialOptions{
					Subprotocols: []string{"dusk"},
					HTTPHeader:   http.Header{"X-Forwarded-For": values},
					HTTPClient:   &http.Client{Transport: &http.Transport{DialContext: network.DialContext}},
				})
				require.NotNil(t, response, "%v", err)
				if err != nil {
					require.Equal(t, http.StatusBadRequest, response.StatusCode)
					return netip.Addr{}, false
				}
				server, err := listener.Accept(t.Context())
				require.NoError(t, err)
				client.CloseNow()
				server.Close()
				return server.RemoteAddr().Addr(), true
			}
			for _, values := range [][]string{{claim + ", 203.0.113.9, 10.0.0.2"}, {claim, "203.0.113.9"}} {
				peer, _ := peerOf(values...)
				require.Equal(t, "203.0.113.9", peer.String())
			}
			if peer, accepted := peerOf(claim); accepted {
				require.True(t, peer.IsValid() && peer.Zone() == "" && !peer.Is4In6(), "%v", peer)
			}
		})
	})
}
