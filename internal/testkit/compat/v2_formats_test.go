package compat

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/testkit/compat/game2"
	"github.com/duskmsg/duskmsg/internal/testkit/compat/game2/gear"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
	"github.com/duskmsg/duskmsg/netcode/link"
	"github.com/duskmsg/duskmsg/netcode/link/sim"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/netcode/room"
	"github.com/duskmsg/duskmsg/netcode/session"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func readV2(t *testing.T, name string) []byte {
	content, err := os.ReadFile("testdata/v2/" + name)
	require.NoError(t, err)
	return content
}

func eventsV2(t *testing.T, name string, options capture.Options) (all []capture.Event) {
	require.NoError(t, capture.Read(bytes.NewReader(readV2(t, name)), options, func(e capture.Event) error {
		require.Empty(t, e.Note)
		all = append(all, e)
		return nil
	}))
	require.NotEmpty(t, all)
	return all
}

var (
	dawn   = time.Date(2026, 3, 1, 6, 30, 0, 5, time.UTC)
	charms = []gear.Charm{{Effect: 63, Stacks: 1}, {Effect: 2, Stacks: 8}}
	hammer = gear.Tool{Serial: [4]byte{1, 2, 3, 4}, Wear: 999, Parts: []gear.Tool{{Serial: [4]byte{5, 6, 7, 8}, Wear: 1}}}
	owned  = game2.MsgOwned{Value: map[gear.Serial]gear.Tool{hammer.Serial: hammer, {255}: {Wear: 7}}}

	// askew is a rotation with four different components. Packed, it comes back a little off.
	askew = dusk.Quat{X: 0.1, Y: -0.5, Z: 0.7, W: 0.5}

	// valuesV2 are the messages in each of the files named messages, and in structs.jsonl.
	valuesV2 = []dusk.Encodable{
		game2.MsgAuthFromClient{Player: "ada", Pass: "sesame", Licence: new("A-17")},
		game2.MsgStance{ID: 7, Value: game2.Stance{
			Feet: dusk.Vec3{X: -64, Y: 0.25, Z: 63.5}, Gaze: dusk.Quat{W: 1}, Aim: dusk.Vec2{X: 0.1, Y: -3},
			Target: new(int64(-1 << 60)), Steps: 300, Best: charms[0], Charms: charms,
			Since: dawn, Rest: gear.COOLDOWN, Serial: hammer.Serial,
		}},
		game2.MsgStance{ID: 8, Value: game2.Stance{Gaze: dusk.Quat{W: 1}, Best: charms[1]}},
		owned,
		game2.MsgSay{Text: "hello", To: gear.MOTTO},
		game2.MsgTurn{Value: []dusk.Message{game2.MsgNotice{Value: "a gift"}.Encode(), owned.Encode()}},
		game2.MsgCamera{Eye: dusk.Vec3{X: 1, Y: 2, Z: 3}, Tilt: askew, Pan: dusk.Vec2{X: -4, Y: 5}},
		game2.MsgForgeFromClient{ID: 1, Value: game2.Forge{Plan: 7}},
		game2.MsgForgeFromServer{ID: 1, Value: game2.ForgeReply{Result: &hammer}},
		game2.MsgForgeFromServer{ID: 2, Value: game2.ForgeReply{Failure: &game2.Shortfall{Lack: game2.LACK_SKILL}}},
		game2.MsgForgeFromServer{ID: 3, Value: game2.ForgeReply{Error: new("timeout")}},
	}
)

func TestV2SchemaAndItsMessagesInEachForm(t *testing.T) {
	s, err := schema.Load("testdata/v2/game.dusk")
	require.NoError(t, err)
	require.Equal(t, game2.Schema().String(), s.String())

	var want []string
	for _, value := range valuesV2 {
		m := dusk.Encode(value)
		unknown, err := s.Validate(m, schema.Either)
		require.NoError(t, err)
		require.Empty(t, unknown)
		want = append(want, m.Wire())
	}
	for _, name := range []string{"messages.txt", "messages.jsonl"} {
		var read []string
		for m, err := range dump.NewReader(bytes.NewReader(readV2(t, name)), s).All() {
			require.NoError(t, err, name)
			read = append(read, m.Wire())
		}
		require.Equal(t, want, read, name)
	}
}

func TestV2MessagesDecodeToTheirValues(t *testing.T) {
	events := eventsV2(t, "messages.bin", capture.Options{})
	require.Len(t, events, len(valuesV2))
	structs := json.NewDecoder(bytes.NewReader(readV2(t, "structs.jsonl")))
	for i, want := range valuesV2 {
		fromBytes := reflect.New(reflect.TypeOf(want)).Interface()
		require.NoError(t, fromBytes.(dusk.Unmarshaler).UnmarshalDusk(events[i].Message))
		fromJSON := reflect.New(reflect.TypeOf(want)).Interface()
		require.NoError(t, structs.Decode(fromJSON))

		// A nil slice equals an empty one in bytes, which also hold every value exactly.
		for _, got := range []any{want, fromBytes, fromJSON} {
			require.Equal(t, events[i].Message.Wire(), dusk.Encode(got.(dusk.Encodable)).Wire(), "%T", got)
		}
	}
}

// creaks are the notices in dictionary.bin, which is all that a server wrote to one client.
var creaks = []string{"The old gate creaks shut.", "The old gate creaks shut.", "The old gate creaks open."}

func dictionaryV2(t *testing.T) *dictionary.Dictionary {
	d, err := dictionary.Parse(readV2(t, "game.dict"))
	require.NoError(t, err)
	return d
}

func TestV2DictionaryOpensACapture(t *testing.T) {
	var containers []dusk.Type
	var texts []string
	for _, e := range eventsV2(t, "dictionary.bin", capture.Options{Dictionary: dictionaryV2(t)}) {
		if e.Message.Name() == game2.MSG_NOTICE {
			text, _ := e.Message.Text()
			texts = append(texts, text)
			containers = append(containers, e.Compressed.Type())
		}
	}
	require.Equal(t, creaks, texts)
	require.Equal(t, []dusk.Type{netwire.TypeTrainedFirst, netwire.TypeTrainedNext, netwire.TypeTrainedAlone}, containers)
}

func TestV2ServerWithADictionaryIsFollowed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := sim.New(1, sim.Conditions{})
		listener, err := network.Listen("tcp", "127.0.0.1:7000")
		require.NoError(t, err)
		defer listener.Close()
		stream := readV2(t, "dictionary.bin")
		go func() {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			defer conn.Close()
			conn.Write(stream)
			io.Copy(io.Discard, conn)
		}()

		loop := session.NewLoop()
		var heard []string
		session.Handle(loop, func(_ *session.Session, m game2.MsgNotice) { heard = append(heard, m.Value) })
		_, err = session.Dial(t.Context(), firstURL, loop, session.ClientOptions{
			Player: "ada", Schema: game2.Schema(), Logger: quiet, Link: link.Options{Network: network}, Dictionary: dictionaryV2(t)})
		require.NoError(t, err)
		untilLeave(t, loop)
		require.Equal(t, creaks, heard)
		time.Sleep(time.Minute) // for the link to close
	})
}

// hero is how the recorded room, and its checkpoint, leave the player's own.
var hero = game2.Hero{
	Feet: dusk.Vec3{X: 7.5, Y: 1, Z: -2.25}, Gaze: askew, Best: charms[1], Charms: charms,
	Serial: hammer.Serial, Target: new(int64(-9)), Since: dawn,
}

func requireHero(t *testing.T, got game2.Hero) {
	gaze := got.Gaze
	require.InDeltaSlice(t, []float32{askew.X, askew.Y, askew.Z, askew.W}, []float32{gaze.X, gaze.Y, gaze.Z, gaze.W}, 0.002)
	got.Gaze = askew
	require.Equal(t, hero, got)
}

func TestV2RoomOpensFromItsCheckpoint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var world *game2.Authority
		open := func(r *room.Room) (err error) {
			world, err = room.Replicate(r, game2.NewAuthority, replica.Options{})
			return err
		}
		links := link.Options{Network: sim.New(1, sim.Conditions{})}
		server, stop := serveRooms(t, links, open)
		defer stop()
		checkpoint := eventsV2(t, "checkpoint.bin", capture.Options{})[0].Message
		r, err := server.Open(room.Request{Name: "attic", Kind: "forge", Checkpoint: checkpoint})
		require.NoError(t, err)
		synctest.Wait()

		require.NoError(t, r.Err())
		require.Equal(t, room.Info{Name: "attic", Kind: "forge", Capacity: 16, HasPassword: true, Locked: true}, r.Info())
		require.Equal(t, 1, r.Epoch())
		require.True(t, slices.EqualFunc([]dusk.Message{owned.Encode()}, r.Restored(), dusk.Message.Equal))
		heroes := slices.Collect(world.Heroes.All())
		require.Len(t, heroes, 1)
		requireHero(t, heroes[0].Get())

		r.SetLocked(false)
		reserve := func(password string) error {
			_, err := server.Reserve(2, loopback, room.Request{Name: "attic", Password: password, FromClient: true}, time.Second)
			return err
		}
		require.Error(t, reserve("a guess"))
		require.NoError(t, reserve(roomPassword))
	})
}
