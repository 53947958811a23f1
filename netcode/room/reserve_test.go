package room_test

import (
	"context"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func (n *node) reserveFor(player string, request room.Request) (*room.Room, error) {
	welcome, _ := accounts(context.Background(), &session.Login{Player: player})
	return n.Reserve(welcome.ID, netip.Addr{}, request, time.Minute)
}

func TestAReservedSeatIsOnlyForItsPlayer(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		b.seat("ada", "red")
		must(server.reserveFor("bob", hall("red")))
		require.Equal(b, "not now: The room is full.", b.logIn("cy").ask(hall("red")))
		require.Equal(b, "room red", b.logIn("bob").ask(hall("red")))
		require.Equal(b, 2, server.Find("red").Info().Players)
	})
}

func TestAReservationLapsesOrIsReplaced(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		red := must(server.reserveFor("ada", hall("red")))
		blue := must(server.reserveFor("ada", hall("blue")))
		require.ErrorIs(b, red.Err(), room.ErrEmpty)
		require.NoError(b, blue.Err())
		time.Sleep(time.Minute + time.Second)
		require.ErrorIs(b, blue.Err(), room.ErrEmpty)
	})
}

func TestAReservationIsJudgedLikeAWish(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		must(server.reserveFor("ada", room.Request{Name: "red", Kind: "hall", Password: "sesame"}))
		_, err := server.reserveFor("bob", room.Request{Name: "red", Password: "barley", FromClient: true})
		require.ErrorContains(b, err, "not the room's password")

		require.Nil(b, must(server.reserveFor("bob", hall(""))), "with no name, it opens no room")
		blue := must(server.reserveFor("cy", hall("blue")))
		require.Same(b, blue, must(server.reserveFor("bob", hall(""))))
	})
}
