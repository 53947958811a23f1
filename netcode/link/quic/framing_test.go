package quic_test

import (
	"context"
	"crypto/tls"
	"io"
	"testing"
	"testing/synctest"
	"time"

	quicgo "github.com/quic-go/quic-go"
	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

// A peer is a client that knows the framing only from docs/wire/link.md.
type peer struct {
	*testing.T
	*quicgo.Conn
}

func dialByHand(t *testing.T) (peer, *link.Link) {
	network := sim.New(1, sim.Conditions{Lag: time.Millisecond})
	listener, _ := listen(t, network, quic.Options{})
	socket, err := network.ListenPacket("udp", ":0")
	require.NoError(t, err)
	endpoint := &quicgo.Transport{Conn: socket}
	t.Cleanup(func() {
		endpoint.Close()
		socket.Close()
	})
	conn, err := endpoint.Dial(t.Context(), listener.Addr(),
		&tls.Config{InsecureSkipVerify: true, NextProtos: []string{"dusk/1"}}, &quicgo.Config{EnableDatagrams: true})
	require.NoError(t, err)
	return peer{t, conn}, accept(t, listener)
}

func (p peer) write(stream string) {
	s, err := p.OpenUniStream()
	require.NoError(p, err)
	_, err = io.WriteString(s, stream)
	require.NoError(p, err)
	require.NoError(p, s.Close())
	time.Sleep(time.Second)
}

func (p peer) read() string {
	s, err := p.AcceptUniStream(p.T.Context())
	require.NoError(p, err)
	stream, err := io.ReadAll(s)
	require.NoError(p, err)
	return string(stream)
}

const hi = "\x06\x07\x00\x02hi"

func TestWhatALinkSends(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, server := dialByHand(t)
		m := dusk.String(7, "hi")
		for _, c := range []struct {
			link.Delivery
			header string
		}{
			{link.Delivery{Mode: link.Unreliable}, "\x08"},
			{link.Delivery{Mode: link.Latest, Channel: 2, Priority: link.Urgent}, "\x82\x00\x00\x00\x01"},
			{link.Delivery{Mode: link.Latest, Channel: 2, Priority: link.Urgent}, "\x82\x00\x00\x00\x02"},
		} {
			require.NoError(t, server.SendWith(m, c.Delivery))
			datagram, err := p.ReceiveDatagram(t.Context())
			require.NoError(t, err)
			require.Equal(t, c.header+hi, string(datagram))
		}
		require.NoError(t, server.SendWith(m, link.Delivery{Channel: 7, Priority: link.Bulk}))
		server.End(nil)
		require.Equal(t, "\x17"+hi, p.read())
		require.Equal(t, "\x18\x01", p.read())
		p.write("\x19")
		require.NoError(t, server.Close())
		require.ErrorIs(t, context.Cause(p.Conn.Context()), &quicgo.ApplicationError{Remote: true, ErrorCode: 0})
	})
}

func TestWhatALinkReceives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, server := dialByHand(t)
		for _, c := range []struct {
			header string
			want   int
		}{
			{"\x08", 2},
			{"\x88\x7f\xff\xff\xff", 2},
			{"\x88\x7f\xff\xff\xff", 0},
			{"\x89\x00\x00\x00\x01", 2}, // each lane has its own count
			{"\x88\xf0\x00\x00\x00", 2},
			{"\x88\x00\x00\x00\x05", 2}, // which wraps
			{"\x88\xff\xff\xff\xff", 0},
		} {
			require.NoError(t, p.SendDatagram([]byte(c.header+hi+hi)))
			require.Len(t, receiveFor(t, server, time.Second), c.want, "%x", c.header)
		}
		p.write("\x18\x01") // a goodbye may overtake a lane
		p.write("\x08" + hi)
		require.Equal(t, "\x19", p.read())
		m, err := server.Receive(t.Context())
		require.NoError(t, err)
		require.Equal(t, hi, m.Wire())
		_, err = server.Receive(t.Context())
		require.Equal(t, io.EOF, err)
	})
}

func TestBrokenFraming(t *testing.T) {
	for _, c := range []struct {
		streams        []string
		datagram, want string
	}{
		{streams: []string{"\x1a"}, want: "a stream of kind 26"},
		{streams: []string{"\x08", "\x08"}, want: "a second stream of kind 8"},
		{streams: []string{""}, want: "a stream ends too soon"},
		{streams: []string{"\x18"}, want: "a stream ends too soon"},
		{streams: []string{"\x18\x19"}, want: "a goodbye for 25 lanes"},
		{streams: []string{"\x08", "\x18\x00"}, want: "a goodbye for 0 lanes, when 1 have ended"},
		{streams: []string{"\x08" + hi[:4]}, want: io.ErrUnexpectedEOF.Error()},
		{datagram: "\x18", want: "a datagram of kind 24"},
		{datagram: "\x88\x00", want: "a datagram of 2 bytes"},
		{datagram: "\x08" + hi[:4], want: io.ErrUnexpectedEOF.Error()},
	} {
		synctest.Test(t, func(t *testing.T) {
			p, server := dialByHand(t)
			for _, stream := range c.streams {
				p.write(stream)
			}
			if c.datagram != "" {
				require.NoError(t, p.SendDatagram([]byte(c.datagram)))
			}
			_, err := server.Receive(t.Context())
			require.ErrorContains(t, err, c.want)
			require.NotErrorIs(t, err, io.EOF)
		})
	}
}
