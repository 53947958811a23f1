package named_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func line(m named.Message) string {
	return "{" + string(m.AppendKeys(nil, func(b []byte) []byte { return b })) + "}"
}

// tree parses JSON, and keeps each number as it was spelled.
func tree(t *testing.T, text []byte) (parsed any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&parsed), "%s", text)
	return parsed
}

type dispatcher interface{ Dispatch(dusk.Message) error }

// decoder returns a function that gives the generated struct of a message.
func decoder(t *testing.T, handlers dispatcher) func(dusk.Message) any {
	var decoded any
	for field, handler := range reflect.ValueOf(handlers).Elem().Fields() {
		if strings.HasPrefix(field.Name, "On") {
			handler.Set(reflect.MakeFunc(field.Type, func(args []reflect.Value) []reflect.Value {
				decoded = args[0].Interface()
				return []reflect.Value{reflect.Zero(reflect.TypeFor[error]())}
			}))
		}
	}
	return func(m dusk.Message) any {
		decoded = nil
		require.NoError(t, handlers.Dispatch(m))
		require.NotNil(t, decoded, "%v", m)
		return decoded
	}
}

func TestValuesAreTheJSONOfGeneratedStructs(t *testing.T) {
	for _, side := range []struct {
		schema   *schema.Schema
		from     schema.Direction
		handlers dispatcher
	}{
		{kitchen.Schema(), schema.FromClient, new(kitchen.ServerHandlers)},
		{kitchen.Schema(), schema.FromServer, new(kitchen.ClientHandlers)},
		{protocol.Schema(), schema.FromClient, new(protocol.ServerHandlers)},
		{protocol.Schema(), schema.FromServer, new(protocol.ClientHandlers)},
	} {
		decode := decoder(t, side.handlers)
		opener := named.Opener{Schema: side.schema, Reveal: true}
		generator := fuzz.New(1, fuzz.Options{Schema: side.schema, From: side.from})
		compared := map[dusk.Name]bool{}
		for range 1000 {
			for m := range opener.Open(generator.Message(), side.from, 0).All() {
				if m.IsCarrier() { // its struct keeps the messages closed
					require.Len(t, tree(t, []byte(line(m))).(map[string]any)["value"].(map[string]any)["value"], m.Wire.Len())
					compared[m.Wire.Name()] = true
					continue
				}
				want, err := json.Marshal(decode(m.Wire))
				if _, ok := errors.AsType[*json.UnsupportedValueError](err); ok {
					continue // a NaN or an infinity
				}
				require.NoError(t, err)
				got := tree(t, []byte(line(m))).(map[string]any)
				require.Equal(t, tree(t, want), got["value"], "%s\n%s", want, line(m))
				require.NotContains(t, got, "error")
				compared[m.Wire.Name()] = true
			}
		}
		for _, declared := range side.schema.Messages {
			if declared.From == schema.Either || declared.From == side.from {
				require.True(t, compared[declared.Number], declared.Name)
			}
		}
	}
}

type shownEntity struct {
	Action, ID, Kind string
	Value            map[string]json.RawMessage
}

// A mirror gets updates late or never. The onlooker sees them at the authority's end, and
// must still find the values that the mirror has after each one that arrives.
func TestReplicatedValuesAreThoseOfTheMirror(t *testing.T) {
	for name, test := range map[string]struct {
		lossPercent int
		blind       func(tick int) bool // the onlooker misses these ticks
	}{
		"no loss":         {0, nil},
		"loss":            {30, nil},
		"a late onlooker": {10, func(tick int) bool { return tick < 100 }},
		"gaps":            {10, func(tick int) bool { return tick%100 == 50 }},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			world, err := game.NewAuthority(replica.Options{Range: 50})
			require.NoError(t, err)
			mirror, _ := game.NewMirror(replica.MirrorOptions{})
			own, _ := world.Ships.Create(7, game.Ship{Name: "Ada"})
			viewer, _ := world.Join(7, replica.ViewerOptions{})
			viewer.Follow(own.ID())
			ships := []*replica.Entity[game.Ship]{}
			for range 8 {
				ship, _ := world.Ships.Create(replica.Nobody, game.Ship{HP: 100})
				ships = append(ships, ship)
			}

			opener := named.Opener{Schema: game.Schema()}
			var reports []dusk.Message
			var known, unseen int
			for tick := range 400 {
				sees := test.blind == nil || !test.blind(tick)
				for range 4 {
					ship := ships[random.IntN(len(ships))].Edit()
					ship.X = float32(random.IntN(7)) * 9.99 // the furthest is out of sight
					ship.HP = 99 + random.Int32N(2)         // so it often returns to its baseline
					ship.Name = []string{"Bo", "Cy"}[random.IntN(2)]
				}
				require.NoError(t, world.Tick(func(_ replica.Peer, update dusk.Message) {
					var shown struct {
						Value struct{ Entities []shownEntity }
					}
					if sees {
						require.NoError(t, json.Unmarshal([]byte(line(opener.Open(update, schema.FromServer, 1))), &shown))
					}
					if random.IntN(100) < test.lossPercent {
						return
					}
					require.NoError(t, mirror.Receive(update))
					for _, e := range shown.Value.Entities {
						id, err := strconv.ParseInt(e.ID, 10, 64)
						if err != nil {
							unseen++
							continue
						}
						remote := mirror.Ships.Get(replica.ID(id))
						require.Equal(t, e.Value != nil, remote != nil, "%s of %d", e.Action, id)
						if remote == nil {
							continue
						}
						want, _ := json.Marshal(remote.Get())
						for field, value := range tree(t, want).(map[string]any) {
							if string(e.Value[field]) == `"<unseen>"` {
								unseen++
							} else {
								known++
								require.Equal(t, value, tree(t, e.Value[field]), "tick %d: %s of %d", tick, field, id)
							}
						}
					}
				}))
				if report, ok := mirror.Flush(); ok && random.IntN(100) >= test.lossPercent {
					reports = append(reports, report)
				}
				if len(reports) > 3 {
					if sees {
						opener.Open(reports[0], schema.FromClient, 1)
					}
					require.NoError(t, viewer.Receive(reports[0]))
					reports = reports[1:]
				}
			}
			require.Greater(t, known, 2000)
			require.Equal(t, test.blind != nil, unseen > 0, unseen)
		})
	}
}

func TestANewGameOnOneConnectionStartsAfresh(t *testing.T) {
	opener := named.Opener{Schema: game.Schema()}
	for _, start := range []float32{10, 200} {
		world, _ := game.NewAuthority(replica.Options{})
		mirror, _ := game.NewMirror(replica.MirrorOptions{})
		ship, _ := world.Ships.Create(7, game.Ship{X: start})
		viewer, _ := world.Join(7, replica.ViewerOptions{})
		viewer.Follow(ship.ID())
		for range 4 {
			ship.Edit().X++
			require.NoError(t, world.Tick(func(_ replica.Peer, update dusk.Message) {
				require.Contains(t, line(opener.Open(update, schema.FromServer, 1)), `"x":`+strconv.Itoa(int(ship.Get().X))+",")
				require.NoError(t, mirror.Receive(update))
			}))
			report, _ := mirror.Flush()
			require.NoError(t, viewer.Receive(report))
		}
	}
}

func TestMemoryStaysFlatAsViewersComeAndGo(t *testing.T) {
	world, _ := game.NewAuthority(replica.Options{})
	for range 100 {
		world.Scores.Create(replica.Nobody, game.Score{Red: 1})
	}
	world.Join(7, replica.ViewerOptions{})
	var update dusk.Message
	require.NoError(t, world.Tick(func(_ replica.Peer, m dusk.Message) { update = m }))

	opener := named.Opener{Schema: game.Schema()}
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	for conn := range 4000 { // which would take 100 MB
		opener.Open(update, schema.FromServer, conn)
	}
	runtime.GC()
	runtime.ReadMemStats(&after)
	require.Less(t, after.HeapAlloc, before.HeapAlloc+40<<20)
	runtime.KeepAlive(&opener)
}
