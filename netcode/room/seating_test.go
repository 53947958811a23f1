package room_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestAnyRoomOfAKindIsFilledBeforeTheNext(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{})
		b.logIn("spy").ask(room.Request{Kind: "hall", Password: "sesame"})
		b.seat("boss", "locked")
		server.Find("locked").SetLocked(true)

		var answers []string
		for _, player := range []string{"ada", "bob", "eve"} {
			answers = append(answers, b.logIn(player).ask(room.Request{Kind: "hall"}))
		}
		require.Equal(b, answers[0], answers[1])
		require.NotEqual(b, answers[0], answers[2])
		require.Len(b, server.Rooms(), 4)
	})
}

func TestARefusalSaysWhyAndLeavesThePlayerWhereItWas(t *testing.T) {
	inBed(t, func(b *bed) {
		check := func(_ context.Context, s *session.Session, request room.Request) error {
			switch request.Name {
			case "broken":
				return errors.New("the database's password is wrong")
			case "buggy":
				panic("a bug")
			}
			return session.Refuse(s.Player() + " is no member.")
		}
		server := b.serve(room.Options{Rooms: 4, Kinds: map[string]room.Kind{
			"hall": {Open: b.hall, Capacity: 1}, "club": {Check: check}, "final": {ServerOnly: true},
		}})
		b.seat("bob", "full")
		must(server.Open(room.Request{Name: "secret", Kind: "hall", Password: "sesame"}))
		must(server.Open(hall("locked"))).SetLocked(true)
		ada := b.seat("ada", "red")

		for _, test := range []struct {
			request room.Request
			want    string
		}{
			{hall("full"), "not now: The room is full."},
			{hall("red"), "no: You are in that room already."},
			{hall("locked"), "no: The room is locked."},
			{hall("secret"), "no: That is not the room's password."},
			{room.Request{Name: "full", Password: "sesame"}, "no: That room has no password."},
			{hall("fifth"), "not now: The server has no space for another room."},
			{hall(strings.Repeat("n", 65)), "no: The room's name or password is too long."},
			{room.Request{Name: "nowhere"}, "no: There is no such room."},
			{room.Request{Kind: "golf"}, "no: There is no such kind of room."},
			{room.Request{Name: "full", Kind: "final"}, "no: That room is of another kind."},
			{room.Request{Kind: "final"}, "no: Only the server can put you in that room."},
			{room.Request{Kind: "club"}, "no: ada is no member."},
			{room.Request{Name: "broken", Kind: "club"}, "not now: The room can't be had just now."},
			{room.Request{Name: "buggy", Kind: "club"}, "not now: The room can't be had just now."},
		} {
			require.Equal(b, test.want, ada.ask(test.request))
		}
		require.Equal(b, map[string]float32{"ada in red": 0}, ada.ships())
		requireFullTrust(b, server.sessionOf("ada"))
		require.Equal(b, "room secret", ada.ask(room.Request{Name: "secret", Password: "sesame"}))
	})
}

func TestTheCheckHoldsForARoomThatIsJoinedByNameAlone(t *testing.T) {
	inBed(t, func(b *bed) {
		members := func(_ context.Context, s *session.Session, _ room.Request) error {
			if s.Player() != "ada" {
				return session.Refuse("Members only.")
			}
			return nil
		}
		server := b.serve(room.Options{Kinds: map[string]room.Kind{"hall": {Open: b.hall, Check: members}}})
		b.seat("ada", "red")
		eve := b.logIn("eve")
		require.Equal(b, "no: Members only.", eve.ask(room.Request{Name: "red"}))

		server.Move(server.sessionOf("eve"), hall("red"), nil)
		require.Equal(b, []string{"room red"}, eve.told.take(), "the server's own moves aren't checked")
	})
}

func TestALaterWishTakesThePlaceOfASlowOne(t *testing.T) {
	inBed(t, func(b *bed) {
		slow := func(ctx context.Context, _ *session.Session, _ room.Request) error {
			<-ctx.Done()
			return nil
		}
		server := b.serve(room.Options{Kinds: map[string]room.Kind{"hall": {Open: b.hall}, "club": {Check: slow}}})
		ada := b.logIn("ada")
		ada.do(func() { ada.Join(room.Request{Kind: "club"}) })
		require.Equal(b, "room red", ada.ask(hall("red")))
		time.Sleep(time.Minute)
		require.Empty(b, ada.told.take())
		require.Len(b, server.Rooms(), 1)
	})
}

func TestAWishThatTheServerOverrulesIsAnswered(t *testing.T) {
	inBed(t, func(b *bed) {
		slow := func(ctx context.Context, _ *session.Session, _ room.Request) error {
			<-ctx.Done()
			return nil
		}
		server := b.serve(room.Options{Kinds: map[string]room.Kind{"hall": {Open: b.hall}, "club": {Check: slow}}})
		ada := b.logIn("ada")
		askForClub := func() {
			ada.do(func() { ada.Join(room.Request{Kind: "club"}) })
			settle()
		}
		const overruled = "not now: The server has put you elsewhere."

		askForClub()
		server.Leave(server.sessionOf("ada"), "")
		require.Equal(b, []string{overruled}, ada.told.take())

		askForClub()
		server.Move(server.sessionOf("ada"), hall("red"), nil)
		require.Equal(b, []string{overruled, "room red"}, ada.told.take())

		server.Find("red").Interrupt("Back soon.", time.Millisecond)
		require.Equal(b, []string{"lobby: Back soon.", "room red"}, ada.told.take(), "the old wish doesn't stand in the way")
	})
}

func TestGuessesAreLimitedByAddress(t *testing.T) {
	inBed(t, func(b *bed) {
		server := b.serve(room.Options{Guesses: session.Rate{Burst: 2, PerSecond: 0.01}})
		must(server.Open(room.Request{Name: "secret", Kind: "hall", Password: "sesame"}))
		right := room.Request{Name: "secret", Password: "sesame"}
		for _, player := range []string{"eve", "eva"} {
			require.Contains(b, b.logInFrom("192.0.2.1", player).ask(hall("secret")), "not the room's password")
		}
		require.Contains(b, b.logInFrom("192.0.2.1", "evi").ask(right), "not now: Too many wrong passwords")
		require.Equal(b, "room secret", b.logInFrom("192.0.2.2", "ada").ask(right))
	})
}

func TestWishesAndNewRoomsAreLimited(t *testing.T) {
	for want, options := range map[string]room.Options{
		"not now: You are changing rooms too fast.":                       {Joins: session.Rate{Burst: 3, PerSecond: 0.01}},
		"not now: Too many new rooms from your address. Try again later.": {Opens: session.Rate{Burst: 3, PerSecond: 0.01}},
	} {
		inBed(t, func(b *bed) {
			b.serve(options)
			eve := b.logIn("eve")
			for i := range 3 {
				require.Equal(b, fmt.Sprint("room ", i), eve.ask(hall(fmt.Sprint(i))))
			}
			require.Equal(b, want, eve.ask(hall("more")))
		})
	}
}

func TestARequestPrintsNoPassword(t *testing.T) {
	request := room.Request{Name: "red", Password: "sesame"}
	require.NotContains(t, fmt.Sprintf("%v %+v %#v %v", request, request, request, request.LogValue()), "sesame")
}
