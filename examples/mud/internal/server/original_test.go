package server_test

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An original is a bare socket with the needs and the frailties of DuskZ's own client.
// It fails the test on any message that would stop or mislead that.
type original struct {
	*testing.T
	conn   net.Conn
	reader *dusk.Reader

	id            int64
	width, height int32
	x, y          int16
	moved         bool // and not yet drawn
	entities      map[int64]*dusk.Entity
	chat          []string
	last          map[dusk.Name]dusk.Message
}

func (b *bed) original() *original {
	conn, err := net.Dial("tcp", strings.TrimPrefix(b.urls[0], "tcp://"))
	require.NoError(b, err)
	b.Cleanup(func() { conn.Close() })
	require.NoError(b, conn.SetDeadline(time.Now().Add(2*time.Minute)))
	return &original{T: b.T, conn: conn, reader: dusk.NewReader(conn), entities: map[int64]*dusk.Entity{}, last: map[dusk.Name]dusk.Message{}}
}

func (o *original) send(m dusk.Message) { require.NoError(o, dusk.NewWriter(o.conn).Write(m)) }

func (o *original) command(line string) { o.send(dusk.String(protocol.MSG_COMMAND, line)) }

func (o *original) login(name, pass string, answers ...dusk.Message) (result int32) {
	m := dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, name), dusk.String(protocol.FIELD_AUTH_PASS, pass))
	if answers != nil {
		m = m.With(dusk.List(protocol.FIELD_AUTH_NEWPLAYER, answers...))
	}
	o.send(m)
	result, _ = o.await(protocol.MSG_AUTH).Get(protocol.FIELD_AUTH_RESULT).Int()
	return result
}

func (o *original) await(name dusk.Name) (m dusk.Message) {
	for m.Name() != name {
		m = o.read()
	}
	return m
}

func (o *original) hears(text string) {
	for !slices.ContainsFunc(o.chat, func(line string) bool { return strings.Contains(line, text) }) {
		o.read()
	}
}

func (o *original) read() dusk.Message {
	m, err := o.reader.Read()
	require.NoError(o, err, "after %q", o.chat)
	_, err = protocol.Schema().Validate(m, schema.FromServer)
	require.NoError(o, err)
	require.Less(o, m.Name(), protocol.MSG_COMMAND)
	require.NotEqual(o, protocol.MSG_QUERY, m.Name())
	for _, part := range m.Walk() {
		require.LessOrEqual(o, part.Wire()[0], byte(18), "a type code in message %d", m.Name())
	}
	o.last[m.Name()] = m

	switch id, _ := m.EntityID(); m.Name() {
	case protocol.MSG_AUTH:
		o.readVerdict(m)
	case protocol.MSG_PING:
		o.command("notdead")
	case protocol.MSG_INIT_MAP:
		o.width, _ = m.Get(protocol.FIELD_MAP_WIDTH).Int()
		o.height, _ = m.Get(protocol.FIELD_MAP_HEIGHT).Int()
	case protocol.MSG_UPDATE_MAP:
		o.readMap(m)
	case protocol.MSG_ADD_ENTITY:
		e, _ := m.EntityUpdate()
		require.Nil(o, o.entities[id])
		o.entities[id] = &e
	case protocol.MSG_REMOVE_ENTITY:
		delete(o.entities, id)
	case protocol.MSG_MOVE:
		o.readMove(id, m)
	case protocol.MSG_CHAT:
		o.chat = append(o.chat, o.format(m))
	}
	return m
}

func (o *original) readVerdict(m dusk.Message) {
	result := m.Get(protocol.FIELD_AUTH_RESULT)
	require.Equal(o, dusk.TypeInt, result.Type())
	var isEntity bool
	o.id, isEntity = result.EntityID()
	require.True(o, isEntity)
	o.format(m.Get(protocol.FIELD_AUTH_REASON))
	for query := range m.Get(protocol.FIELD_AUTH_NEWPLAYER).Fields() {
		require.True(o, query.Has(protocol.FIELD_QUERY_PROMPT))
		require.NotZero(o, query.Get(protocol.FIELD_QUERY_OPTIONS).Len())
	}
}

func (o *original) readMap(m dusk.Message) {
	view, _ := m.Map()
	require.Equal(o, [2]int32{o.width, o.height}, [2]int32{int32(view.Width), int32(view.Height)})
	o.x, o.y, o.moved = view.X, view.Y, false
	require.Equal(o, [2]int16{o.x, o.y}, [2]int16{o.entities[o.id].X, o.entities[o.id].Y})
	for _, e := range o.entities {
		require.LessOrEqual(o, max(e.X-o.x, o.x-e.X, e.Y-o.y, o.y-e.Y), view.Width/2, "%s would be forgotten", e.Name)
	}
}

func (o *original) readMove(id int64, m dusk.Message) {
	letter, _ := m.Byte()
	step, known := map[int8][2]int16{'n': {0, -1}, 's': {0, 1}, 'e': {1, 0}, 'w': {-1, 0}}[letter]
	require.True(o, known)
	o.entities[id].X += step[0]
	o.entities[id].Y += step[1]
	if id == o.id {
		require.False(o, o.moved, "two steps, and no map between")
		o.moved = true
	}
}

// format shows a text as the original does, which takes it for a format string.
func (o *original) format(m dusk.Message) string {
	text, err := m.Text()
	require.NoError(o, err)
	require.NotContains(o, strings.ReplaceAll(text, "%%", ""), "%")
	return strings.ReplaceAll(text, "%%", "%")
}

func TestTheOriginalClientCanPlay(t *testing.T) {
	t.Parallel()
	b := serve(t, setup{})
	o, elf := b.original(), dusk.String(0, "elf")
	require.EqualValues(t, protocol.AUTH_LOGIN_FAILED, o.login("100%s", "x"))
	require.EqualValues(t, protocol.AUTH_LOGIN_INCOMPLETE, o.login("wren", "x"))
	require.EqualValues(t, protocol.AUTH_LOGIN_INCOMPLETE, o.login("wren", "x", dusk.String(0, "dragon")))
	require.EqualValues(t, -1, o.id)
	require.EqualValues(t, protocol.AUTH_LOGIN_OK, o.login("wren", "x", elf))
	require.Equal(t, protocol.MSG_INIT_MAP, o.read().Name())
	require.EqualValues(t, protocol.AUTH_LOGIN_EXISTS, b.original().login("Wren", "y", elf))

	ada := b.join("Ada")
	ada.do("say <script>100%s%%\x1b[2J")
	o.hears(`Ada says: <script>100%s%%\x1b[2J`)
	o.command("say 5% café 😀")
	ada.hears("wren says: 5% café 😀")

	o.command("talk tallow")
	o.hears("Type: answer light")
	o.command("answer light")
	o.hears("A scholar!")

	o.command("wear stick")
	o.command("goto 14 13")
	o.command("sleep")
	o.command("attack rat")
	o.await(protocol.MSG_BATTLE_START)
	o.await(protocol.MSG_BATTLE_UPDATE)

	o.command("quit")
	o.await(protocol.MSG_QUIT)
	_, err := o.reader.Read()
	require.Equal(t, io.EOF, err)
}

// replay sends what the real client sent, but for the last message, which is "quit".
func (o *original) replay(capture []byte) (quit func()) {
	for {
		m, rest, err := dusk.Cut(capture)
		require.NoError(o, err)
		capture = rest
		if len(rest) == 0 {
			o.command("say over")
			o.hears("says: over")
			return func() { o.send(m); o.await(protocol.MSG_QUIT) }
		}
		o.send(m)
		if m.Name() == protocol.MSG_AUTH {
			o.await(protocol.MSG_AUTH)
		}
	}
}

func TestTheRealCapturesReplay(t *testing.T) {
	t.Parallel()
	newPlayer, returning := duskztest.Read(t, "captures/newplayer.client.bin"), duskztest.Read(t, "captures/ipv6.client.bin")
	b := serve(t, setup{})

	o := b.original()
	quit := o.replay(newPlayer)
	for _, line := range []string{"The signpost.", "wren says: café Ωж 日本語 😀", "level 1 elf", "You buy 1 cap", "You sell 1 pebble", "You wake up."} {
		require.Contains(t, fmt.Sprint(o.chat), line)
	}
	require.NotContains(t, fmt.Sprint(o.chat), "don't know how")
	require.Equal(t, [2]int16{14, 10}, [2]int16{o.x, o.y})
	worn := dusk.List(protocol.MSG_EQUIPMENT, dusk.String(0, "stick"), dusk.String(6, "cap"))
	require.True(t, o.last[protocol.MSG_EQUIPMENT].Equal(worn))
	require.Contains(t, o.last, protocol.MSG_EXIT_MERCHANT)
	quit()

	o = b.original()
	quit = o.replay(returning)
	require.True(t, o.last[protocol.MSG_EQUIPMENT].Equal(worn))
	require.Contains(t, o.chat, "wren gossips: über IPv6 ✓")
	require.NotContains(t, fmt.Sprint(o.chat), "don't know how")
	quit()
}

func TestTheOriginalClientIsToldWhyItIsDisconnected(t *testing.T) {
	t.Parallel()
	for reason, cause := range map[string]func(*bed, *original){
		"logged in from somewhere else": func(b *bed, _ *original) { b.original().login("wren", "x") },
		"shutting down":                 func(b *bed, _ *original) { go b.stop() },
		"commands come faster": func(_ *bed, o *original) {
			o.conn.Write([]byte(strings.Repeat(dusk.String(protocol.MSG_COMMAND, "gossip hi").Wire(), 400)))
		},
	} {
		t.Run(reason, func(t *testing.T) {
			b := serve(t, setup{})
			o := b.original()
			require.EqualValues(t, protocol.AUTH_LOGIN_OK, o.login("wren", "x", dusk.String(0, "elf")))
			o.hears("Welcome")
			cause(b, o)
			o.await(protocol.MSG_QUIT)
			require.Contains(t, fmt.Sprint(o.chat), reason)
		})
	}
}
