package room_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/room/internal/control"
	"github.com/duskmsg/duskmsg/netcode/room/internal/game"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func stream(messages ...dusk.Message) (data []byte) {
	for _, m := range messages {
		data = append(data, m.Wire()...)
	}
	return data
}

func envelope(visit int32, m dusk.Message) dusk.Message {
	return dusk.List(control.MSG_ROOM, dusk.Int(control.FIELD_WISH_VISIT, visit), dusk.List(control.FIELD_WISH_CARRIED, m))
}

// sendEach sends the first few messages that data starts with.
func sendEach(s *session.Session, data []byte) {
	reader := dusk.NewReader(bytes.NewReader(data))
	for range 16 {
		m, err := reader.Read()
		if err != nil {
			return
		}
		s.Send(m)
		time.Sleep(5 * time.Millisecond)
	}
}

// Whatever one client says, the others play on, and it leaves nothing behind.
func FuzzWishes(f *testing.F) {
	f.Add(stream(
		control.MsgRoomFromClient{Join: &control.Join{Wish: 1, Name: "red", Kind: "hall", Password: "x"}}.Encode(),
		control.MsgRoomFromClient{Visit: 1, Arrived: &struct{}{}}.Encode(),
		envelope(1, game.MsgThrust{Value: 1}.Encode()),
		control.MsgRoomFromClient{Join: &control.Join{Wish: 2, Kind: "hall", Again: true}}.Encode(),
		control.MsgRoomFromClient{Leave: &struct{}{}}.Encode(),
	))
	f.Add(stream(envelope(9, game.MsgSay{}.Encode()), envelope(0, envelope(0, dusk.Notify(2))), dusk.Int(0, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		inBed(t, func(b *bed) {
			server := b.serve(room.Options{})
			ada := b.seat("ada", "red")
			// Dial, since a client that had ended its own session would otherwise be back.
			loop := session.NewLoop()
			room.NewClient(loop, room.ClientOptions{})
			go loop.Run(b.Context())
			eve := must(session.Dial(b.Context(), b.url, loop, session.ClientOptions{Player: "eve", Link: b.links(), Logger: quiet}))
			sendEach(eve, data)
			settle()
			eve.Quit("")

			require.Equal(b, map[string]float32{"ada in red": 0}, ada.ships())
			requireFullTrust(b, server.sessionOf("ada"))
			counts := server.Totals().Rooms
			require.Equal(b, 1, counts.Seats)
			require.Zero(b, counts.Failed)
		})
	})
}

// Whatever a server says, a client doesn't panic or hang.
func FuzzNotices(f *testing.F) {
	f.Add(stream(
		envelope(2, game.MsgSay{Value: "early"}.Encode()),
		control.MsgRoomFromServer{Visit: 2, Entered: &control.Entered{Name: "blue", Kind: "hall", Tick: 1, Wish: 1}}.Encode(),
		control.MsgRoomFromServer{Visit: 3, Entered: &control.Entered{Reason: "Moving.", Retry: 1}}.Encode(),
		control.MsgRoomFromServer{Refused: &control.Refused{Wish: 2, Retry: time.Second}}.Encode(),
	))
	f.Fuzz(func(t *testing.T, data []byte) {
		inBed(t, func(b *bed) {
			server := b.serve(room.Options{})
			ada := b.newGuest()
			ada.onError = func(error) {}
			ada.Join(hall("red"))
			b.connect(ada, session.ClientOptions{Player: "ada"})
			settle()
			sendEach(server.sessionOf("ada"), data)
			settle()
			ada.do(func() {
				if s := ada.Session(); s != nil {
					require.NotErrorIs(b, s.Err(), session.ErrPanic)
				}
			})
			select {
			case err := <-ada.ended:
				require.NotErrorIs(b, err, session.ErrPanic)
			default:
			}
		})
	})
}

func FuzzCheckpoints(f *testing.F) {
	saved := control.Saved{Epoch: 3, Key: make([]byte, 32), Locked: true, Players: []int64{7}}
	f.Add(stream(control.MsgRoomFromServer{Saved: &saved}.Encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		checkpoint, err := dusk.Parse(data)
		if err != nil {
			return
		}
		inBed(t, func(b *bed) {
			r, err := b.serve(room.Options{}).Open(room.Request{Kind: "hall", Checkpoint: checkpoint})
			if err == nil {
				settle()
				require.NotErrorIs(b, r.Err(), session.ErrPanic)
			}
		})
	})
}
