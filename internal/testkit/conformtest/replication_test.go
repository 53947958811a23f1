package conformtest

import (
	"fmt"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/game"
	"github.com/duskmsg/duskmsg/internal/netwire/replication/party"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

const (
	player   replica.Peer = 1<<53 + 1
	stranger replica.Peer = 7
)

// A step is one of a transcript. The README has the keys of each.
type step map[string]any

type transcript struct {
	Label  string `json:"label"`
	Schema string `json:"schema"`
	Steps  []step `json:"steps"`
}

func TestReplication(t *testing.T) {
	var transcripts []transcript
	for _, scene := range []struct {
		label  string
		schema *schema.Schema
		play   func(*match)
	}{
		{"entities enter, change and leave", game.Schema(), playLives},
		{"inputs and motion under loss", game.Schema(), playLoss},
		{"requests under loss", game.Schema(), playRequests},
		{"a budget that leaves changes out", game.Schema(), playBudget},
		{"compound fields under loss", party.Schema(), playParts},
		{"malformed updates", game.Schema(), playMalformed},
		{"another stream", game.Schema(), playNewHost},
		{"a newer authority", game.Schema(), playNewer},
		{"an older authority", game.Schema(), playOlder},
	} {
		synctest.Test(t, func(t *testing.T) {
			m := newMatch(t, scene.schema)
			scene.play(m)
			transcripts = append(transcripts, transcript{scene.label, scene.schema.Name, m.steps})
		})
	}
	requireFile(t, "replication.jsonl", transcripts)
}

func playLives(m *match) {
	m.flush()
	a := m.hostGame(replica.Options{Range: 100})
	own := must(a.Ships.Create(player, game.Ship{HP: 100, Ammo: 30, Name: "Ada", Team: 1}))
	other := must(a.Ships.Create(stranger, game.Ship{X: 50, HP: 80, Ammo: 9, Name: "Bo"}))
	crate := must(a.Crates.Create(player, game.Crate{
		X: 1.25, Y: 0.1, Floor: 3, Open: true, Weight: 2.5, Serial: math.MaxUint64, Debt: math.MinInt64,
		Level: 99, Fuse: time.Hour, Grade: 1000, Label: "épée", Cargo: []byte{0, 255}, Key: [4]byte{1, 2, 3, 4},
	}))
	must(a.Scores.Create(replica.Nobody, game.Score{}))
	m.viewer.Follow(own.ID())
	for _, change := range []func(){
		func() {},
		func() { own.Edit().X = 0.03 },
		func() { *crate.Edit() = game.NewCrate() },
		func() { other.Edit().Name = "Ada" },
		func() { other.Edit().X = 400 },
		func() { other.Edit().X = -20 },
		func() { other.SetOwner(player) },
		func() { crate.Destroy() },
	} {
		change()
		m.tick()
	}
	m.settle()
}

func playLoss(m *match) {
	a := m.hostGame(replica.Options{})
	own := must(a.Ships.Create(player, game.Ship{HP: 100, Heading: 340}))
	other := must(a.Ships.Create(stranger, game.Ship{HP: 100, Heading: 20}))
	m.viewer.Follow(own.ID())
	m.lossy = true
	for i := range 60 {
		m.input(game.MsgThrust{Value: []int8{1, 1, 0, -1, 1}[i%5]}.Encode())
		for input := range m.viewer.Inputs() {
			own.Edit().X += float32(must(input.Byte())) / 4
		}
		own.Edit().Heading = int32(340+7*i) % 360
		if i%20 < 10 {
			other.Edit().Y -= 3
			other.Edit().Heading = int32(740-11*i) % 360
			other.Edit().Name = []string{"Bo", "Cy", "Di"}[i%3]
		}
		m.tick()
	}
	m.settle()
	require.Equal(m.t, own.Get().X, m.ships.Get(own.ID()).Get().X)
}

func playRequests(m *match) {
	a := m.hostGame(replica.Options{})
	theirs := must(a.Beacons.Create(stranger, game.Beacon{X: 5}))
	m.settle()
	m.lossy = true
	var own []replica.ID
	for i := range 12 {
		switch i % 3 {
		case 0:
			own = append(own, m.create(int16(-i)))
		case 1:
			m.write(own[i/3], game.Beacon{X: int16(1 - i), Y: int16(300 * i)})
			m.write(theirs.ID(), game.Beacon{X: 5, Likes: uint32(i)})
		case 2:
			if i > 6 {
				m.destroy(own[i/3-2])
			}
		}
		m.tick()
	}
	m.settle()
	require.Equal(m.t, 3, a.Beacons.Len())
	require.EqualValues(m.t, 10, theirs.Get().Likes)
}

func playBudget(m *match) {
	a := m.hostGame(replica.Options{Budget: 400})
	for i := range 16 {
		must(a.Ships.Create(stranger, game.Ship{X: float32(i), HP: 1, Name: fmt.Sprintf("%024d", i)}))
	}
	for range 3 {
		for ship := range a.Ships.All() {
			ship.Edit().Y += 2
		}
		m.tick()
	}
	m.settle()
}

func playParts(m *match) {
	a := must(party.NewAuthority(replica.Options{}))
	m.host(a.Authority)
	hero := must(a.Heros.Create(player, party.Hero{Account: [16]byte{15: 1}, Since: time.Unix(1_700_000_000, 5)}))
	mule := must(a.Mules.Create(stranger, party.NewMule()))
	m.lossy = true
	for i := range 24 {
		hero.Edit().Place = dusk.Vec3{X: float32(i), Y: -0.5, Z: float32(i * i / 4)}
		hero.Edit().Facing = dusk.Quat{Y: float32(i), W: float32(12 - i)}
		hero.Edit().Buffs = []party.Buff{{Effect: 63, Stacks: 1}, {Effect: 2, Stacks: uint8(1 + i%8)}}[:i/2%3]
		hero.Edit().Target = []*int64{nil, new(int64(0)), new(int64(math.MaxInt64))}[i/3%3]
		if i%4 == 0 {
			bag := party.Bag{Label: new("oats"), Coins: []uint16{1, 65535, uint16(i)}, Charm: &party.Buff{Stacks: 8}}
			mule.Edit().Bags = []party.Bag{bag, {}, bag}[:i/4%4]
			mule.Edit().Goal = []*dusk.Vec2{{X: float32(i)}, {Y: float32(i)}, nil}[i/4%3]
			mule.Edit().Path = [][]dusk.Vec2{nil, {}, {{X: 9, Y: 1}}}[i/4%3]
			mule.Edit().Brand = [][]byte{{1}, nil, {}}[i/4%3]
			mule.Edit().Miles = uint32(1000 + i/4)
			mule.Edit().Mood = int8(-5 * i)
		}
		m.tick()
	}
	m.settle()
}

// playMalformed offers each update first with one bit flipped, in every way that Go refuses.
func playMalformed(m *match) {
	a := m.hostGame(replica.Options{})
	ship := must(a.Ships.Create(player, game.Ship{X: 511, HP: 100}))
	beacon := must(a.Beacons.Create(player, game.Beacon{}))
	m.flipsBits = true
	m.tick()
	ship.Edit().X = 512
	ship.Edit().HP = 99
	beacon.Destroy()
	must(a.Scores.Create(replica.Nobody, game.Score{Red: 1}))
	m.settle()
}

func playNewHost(m *match) {
	first := m.hostGame(replica.Options{})
	ship := must(first.Ships.Create(player, game.NewShip()))
	must(first.Ships.Create(stranger, game.NewShip()))
	m.settle()
	checkpoint := must(first.Save(1 << 20))
	must(first.Beacons.Create(player, game.Beacon{}))
	m.settle()

	m.host(first.Authority) // a reconnection
	ship.Edit().HP = 50
	m.settle()
	late := m.received[len(m.received)-1]
	m.input(game.MsgThrust{Value: 1}.Encode())

	second := must(game.NewAuthority(replica.Options{Epoch: 300}))
	require.NoError(m.t, second.Restore(checkpoint))
	must(second.Scores.Create(replica.Nobody, game.Score{Blue: 2}))
	m.host(second.Authority)
	m.settle()
	m.receive(late)
	m.create(1)
	m.settle()
}

func playNewer(m *match) {
	type comet struct{ Mass int32 }
	newer := schema.MustParse("newer.dusk", game.Schema().String()+"kind Comet = 9 { mass int }")
	a := must(replica.NewAuthority(newer, replica.Options{}))
	must(must(replica.NewTable[comet](a, "Comet")).Create(replica.Nobody, comet{5}))
	must(must(replica.NewTable[game.Ship](a, "Ship")).Create(player, game.NewShip()))
	m.host(a)
	m.settle()
	require.Equal(m.t, 1, m.ships.Len())
}

func playOlder(m *match) {
	type beacon struct{ X, Y int16 }
	older := schema.MustParse("older.dusk", `protocol game version 1
		kind Beacon = 2 at x, y create anyone destroy owner { x short write owner; y short write owner }`)
	a := must(replica.NewAuthority(older, replica.Options{}))
	own := must(must(replica.NewTable[beacon](a, "Beacon")).Create(player, beacon{X: 4}))
	m.host(a)
	m.settle()
	m.write(own.ID(), game.Beacon{X: 4, Likes: 3})
	m.write(own.ID(), game.Beacon{X: 6, Likes: 3})
	m.settle()
	require.EqualValues(m.t, 6, own.Get().X)
}
