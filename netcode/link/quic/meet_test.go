package quic_test

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/quic"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
)

// A guest is a client, with its address as the server sees it.
type guest struct {
	*link.Link
	address netip.AddrPort
	pin     [32]byte
}

func withGuests(t *testing.T, test func(t *testing.T, network *sim.Network, a, b guest)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Minute) })
		network := sim.New(1, sim.Conditions{Lag: 20 * time.Millisecond})
		listener, options := listen(t, network, quic.Options{Meet: true})
		var guests [2]guest
		for i := range guests {
			l, err := link.Dial(t.Context(), listener.URL(), options)
			guests[i] = guest{Link: own(t, l, err), address: accept(t, listener).RemoteAddr()}
			guests[i].pin, _ = l.Pin()
		}
		test(t, network, guests[0], guests[1])
	})
}

// meet returns each end's link, or nil.
func meet(t *testing.T, a, b guest) (links [2]*link.Link) {
	var both sync.WaitGroup
	both.Go(func() { links[0], _ = a.Meet(t.Context(), b.address, b.pin) })
	both.Go(func() { links[1], _ = b.Meet(t.Context(), a.address, a.pin) })
	both.Wait()
	for _, l := range links {
		if l != nil {
			own(t, l, nil)
		}
	}
	return links
}

func TestClientsMeetFromTheSocketsThatTheServerSees(t *testing.T) {
	withGuests(t, func(t *testing.T, _ *sim.Network, a, b guest) {
		links := meet(t, a, b)
		require.Equal(t, b.address, links[0].RemoteAddr())
		require.Equal(t, a.address, links[1].RemoteAddr())
		a.Close()
		require.NoError(t, links[0].Send(dusk.Int(7, 1)))
		require.Len(t, receiveFor(t, links[1], time.Second), 1, "it outlives the first link")

		links[0].Close()
		_, err := a.Meet(t.Context(), b.address, b.pin)
		require.ErrorIs(t, err, net.ErrClosed)
	})
}

func TestEitherEndRefusesAnotherCertificate(t *testing.T) {
	for _, wrongAtDialler := range []bool{true, false} {
		withGuests(t, func(t *testing.T, _ *sim.Network, a, b guest) {
			if aDials := string(a.pin[:]) < string(b.pin[:]); aDials != wrongAtDialler {
				a, b = b, a
			}
			b.pin[31]++ // as a knows it
			require.Nil(t, meet(t, a, b)[0])
		})
	}
}

func TestAClientThatMeetsAnswersNoStranger(t *testing.T) {
	withGuests(t, func(t *testing.T, network *sim.Network, a, b guest) {
		meet(t, a, b)
		stranger, err := network.ListenPacket("udp", ":0")
		require.NoError(t, err)
		defer stranger.Close()
		unknownVersion := make([]byte, 1200) // a listener would answer it with those that it has
		copy(unknownVersion, []byte{0xc0, 1, 2, 3, 4, 8})
		for _, g := range []guest{a, b} {
			stranger.WriteTo(unknownVersion, net.UDPAddrFromAddrPort(g.address))
		}
		stranger.SetReadDeadline(time.Now().Add(time.Second))
		_, _, err = stranger.ReadFrom(make([]byte, 1500))
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

func TestMeetingIsOffByDefault(t *testing.T) {
	client, _ := pair(t, nil, quic.Options{})
	_, err := client.Meet(t.Context(), client.RemoteAddr(), [32]byte{})
	require.ErrorIs(t, err, errors.ErrUnsupported)
}
