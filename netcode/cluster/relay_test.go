package cluster_test

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/cluster/internal/record"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

type relay struct {
	*cluster.Relay
	line *line
	url  string
}

func (b *bed) startRelay() *relay {
	r := &relay{line: &line{Engine: b.connect()}}
	loop := session.NewLoop()
	options := b.options
	options.Directory = directory.New(r.line)
	r.Relay = cluster.NewRelay(loop, rpc.RelayOptions{Server: session.ServerOptions{Logger: b.logger}}, options)
	listener := must(link.Listen("tcp://127.0.0.1:0", link.Options{}))
	r.url = listener.URL()
	b.run(loop, listener, r)
	return r
}

// startRelays returns two that know each other.
func (b *bed) startRelays() (east, west *relay) {
	east = b.startRelay()
	west = b.startRelay()
	b.until("the relays know each other", func() bool { return east.Peers() == 1 && west.Peers() == 1 })
	return east, west
}

func (r *relay) has(players ...string) bool {
	var here []string
	for s := range r.Sessions() {
		here = append(here, s.Player())
	}
	slices.Sort(here)
	return slices.Equal(here, players)
}

func memberOptions(name, room, password string) session.ClientOptions {
	options := clientOptions(name)
	options.Pass = password
	options.Fields = []dusk.Message{rpc.Room(room)}
	return options
}

// enter logs in at a relay, and tries again after a refusal that will pass.
func (b *bed) enter(at *relay, name, room, password string) (s *session.Session, err error) {
	b.until(name+" has an answer", func() bool {
		s, err = session.Dial(b.Context(), at.url, session.NewLoop(), memberOptions(name, room, password))
		refusal, _ := errors.AsType[*session.Refusal](err)
		return !isPassing(refusal)
	})
	if err == nil {
		b.Cleanup(func() { s.Close() })
	}
	return s, err
}

func relaysShareTheirRooms(b *bed) {
	east, west := b.startRelays()
	ada := must(b.enter(east, "ada", "", "sesame"))
	bob := must(b.enter(west, "bob", "", "sesame"))
	require.Equal(b, ada.Link().RemoteAddr(), bob.Link().RemoteAddr())
	require.Equal(b, []int64{1, 2}, []int64{ada.ID(), bob.ID()}, "they are in one room")
	for _, at := range []*relay{east, west} {
		_, err := b.enter(at, "cy", "", "barley")
		require.ErrorContains(b, err, "not the room's password")
	}
	dan := must(b.enter(east, "dan", "other", ""))
	require.NotEqual(b, ada.Link().RemoteAddr(), dan.Link().RemoteAddr(), "the next room is on the other relay")

	ada.Close()
	bob.Close()
	b.until("the room is gone, and its password", func() bool {
		_, err := b.enter(west, "cy", "", "barley")
		return err == nil
	})
}

func aRelaysRoomKeepsItsPassword(b *bed) {
	b.options.Lease = shortLease
	east := b.startRelay()
	ctx, stop := context.WithCancel(b.Context())
	var dialling sync.WaitGroup
	defer dialling.Wait()
	defer stop()
	screen := session.NewLoop()
	dialling.Go(func() { screen.Run(ctx) })
	dialling.Go(func() { session.Redial(ctx, east.url, screen, memberOptions("ada", "red", "sesame")) })
	b.until("the password is stored", func() bool {
		entry, _ := east.line.Get(ctx, directory.Name("relay", "#red"))
		var stored record.MsgClaim
		return stored.UnmarshalBinary(entry.Value) == nil && len(stored.Checkpoint) > 0
	})
	west := b.startRelay()

	east.line.isCut.Store(true)
	_, err := b.enter(west, "cy", "red", "barley")
	require.ErrorContains(b, err, "not the room's password")
	must(b.enter(west, "bob", "red", "sesame"))

	east.line.isCut.Store(false)
	b.until("ada has followed the room", func() bool { return west.has("ada", "bob") && east.has() })
}
