package query_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/inspect/named"
	"github.com/duskmsg/duskmsg/internal/inspect/query"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

var shop = schema.MustParse("shop.dusk", `protocol shop version 1
enum Size : byte { small = 0; large = 1 }
packed Spot = 128 {
  at   vec2 range -8 8 step 0.25
  near optional bool
}
list Item {
  name  = 0 string
  count = 1 int default 1
  size  = 2 Size
}
list Order {
  items  = 0 repeated Item
  prices = 1 map<string, float>
  takes  = 2 duration
  when   = 3 time
  serial = 4 ulong
  blob   = 5 bytes
  tags   = 6 strings
  note   = 7 optional string
  pin    = 8 int secret
  safe   = 9 { owner = 0 entity int } secret
}
message order = 1 Order
message spot  = 2 entity Spot
message chat  = 3 string
message batch = 4 messages
message vault = 5 messages secret
call buy = 6 { name = 0 string } returns Item fails { why = 0 string }
`)

const order = `MSG_ORDER list {
  0 list { 0 list { 0 string "green tea" 1 int 3 } 0 list { 0 string "cake" 2 byte 1 } }
  1 list { 0 string "tea" 1 float 0.1 }
  2 long 1500000000  3 long 1000000000000000000  4 long -1  5 bytes c0ffee  6 strings ["hot", "<3"]
  8 int 1234  9 list { 0 @66 int 1 }
}`

const (
	spot = `MSG_SPOT @9 custom 128 { at = {x = 1.5, y = -2} } `
	chat = `MSG_CHAT string "hi" `
)

func batch(messages string) string    { return "MSG_BATCH list { " + messages + " }" }
func envelope(messages string) string { return "MSG_RELAY_FORWARD @1 list { " + messages + " }" }

func keeps(t *testing.T, q query.Query, opener *named.Opener, text string) bool {
	m, err := dump.NewReader(strings.NewReader(text), shop).Read()
	require.NoError(t, err)
	return q.Keeps(opener.Open(m, schema.Either, 0))
}

func TestWhere(t *testing.T) {
	for message, conditions := range map[string]map[string]bool{
		order: {
			"order.items.count=3": true, "order.items.count>3": false, "order.items.count >= 3": true, "order.items.count<1.5": true,
			"order.items[1].count=1": true, "order.items.0.count=1": false, "order.items[].name=cake": true, "order.items[2].count!=0": false,
			"order.items.name~tea": true, `order.items.name="green tea"`: true, "order.items.name=tea": false,
			"order.items.size=large": true, "order.items.0.size=SIZE_LARGE": false, "MSG_ORDER.items.size==1": true,
			"order.prices.tea=0.1": true, "order.prices.cake!=0": false, "order.prices<=0.1": true,
			"order.takes>1s": true, "order.when<2001-01-01T00:00:00Z": false, "order.serial=18446744073709551615": true, "order.serial<1": false,
			"order.blob~0xffee": true, "order.blob=wP/u": true, "order.tags~hot": true, "order.tags='<3'": true,
			"order.note!=x": false, "chat~h": false,
			"order.takes>1s && order.takes<2s": true, "order.takes>1s && order.takes>2s": false,
		},
		spot:                  {"spot.at.x=1.5": true, "spot.id=9": true, "spot.value.at.y<-2": false, "spot.near=false": false},
		envelope(batch(spot)): {"spot.at.y<0": true, "spot.at.y>0": false},
		batch(spot + chat):    {"spot.id=9 && chat=hi": true, "spot.id=9 && chat=ho": false},

		batch(chat + `MSG_CHAT string "yo"`): {"chat=yo": true, "chat=hi && chat=yo": false},
		"MSG_VAULT list {" + chat + "}":      {"chat=hi": false, "chat!=hi": false},

		`MSG_BUY @1 list { 0 string "tea" }`:           {"buy.name=tea": true, "buy.failure.why~o": false},
		`MSG_BUY @1 list { 1 list { 0 string "no" } }`: {"buy.name=tea": false, "buy.failure.why~o": true},
	} {
		for text, want := range conditions {
			opener := &named.Opener{Schema: shop}
			var q query.Query
			for part := range strings.SplitSeq(text, " && ") {
				c, err := query.ParseCondition(part, opener)
				require.NoError(t, err, part)
				q.Where = append(q.Where, c)
			}
			require.Equal(t, want, keeps(t, q, opener, message), text)
		}
	}
}

func TestAWrongConditionIsExplained(t *testing.T) {
	var errors strings.Builder
	for _, text := range []string{
		"", "order.takes", "ordr.takes=1", "takes=1", "99=1", "order=1", "order..takes=1", "order.taks=1", "order.takes.x=1", "order.takes=soon",
		"order.takes=>1", "order.takes~1", "order.items.size=larg", "order.when=1", "order.blob=?", "spot.near=2", "batch.chat=hi",
		"order.pin=1234", "order.safe.owner=1", "buy.why=x",
	} {
		_, err := query.ParseCondition(text, &named.Opener{Schema: shop})
		require.Error(t, err, text)
		fmt.Fprintf(&errors, "%-24s %v\n", text, err)
	}
	golden.Require(t, "testdata/errors.txt", errors.String())
}

func TestNamesAndEntitiesAreFoundInsideCarriers(t *testing.T) {
	onlyChat := query.Query{Only: []dusk.Name{3}}
	exceptChat := query.Query{Except: []dusk.Name{3}}
	for _, test := range []struct {
		q       query.Query
		message string
		want    bool
	}{
		{onlyChat, envelope(batch(spot + chat)), true},
		{onlyChat, batch(spot), false},
		{onlyChat, `MSG_ORDER list { 3 long 0 }`, false},
		{exceptChat, chat, false},
		{exceptChat, envelope(batch(chat + chat)), false},
		{exceptChat, batch(spot + chat), true},
		{query.Query{Entity: new(int64(9))}, envelope(batch(spot)), true},
		{query.Query{Entity: new(int64(8))}, envelope(batch(spot)), false},
	} {
		require.Equal(t, test.want, keeps(t, test.q, &named.Opener{Schema: shop}, test.message), test.message)
	}
}

func TestOnlyRevealLetsAFilterSeeASecret(t *testing.T) {
	for _, reveal := range []bool{false, true} {
		opener := &named.Opener{Schema: shop, Reveal: reveal}
		require.Equal(t, reveal, keeps(t, query.Query{Entity: new(int64(66))}, opener, order))
		require.Equal(t, reveal, keeps(t, query.Query{Only: []dusk.Name{3}}, opener, "MSG_VAULT list {"+chat+"}"))
		require.Equal(t, !reveal, keeps(t, query.Query{Except: []dusk.Name{3}}, opener, "MSG_VAULT list {"+chat+"}"))
		c, err := query.ParseCondition("order.pin=1234", opener)
		if reveal {
			require.True(t, keeps(t, query.Query{Where: []query.Condition{c}}, opener, order))
		} else {
			require.ErrorIs(t, err, query.ErrSecret)
		}
	}
}

func TestPlayers(t *testing.T) {
	login := dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"))
	client := netip.MustParseAddrPort("10.0.0.2:4000")
	sent := dump.Origin{Conn: 1, From: schema.FromClient, Source: client}
	players := query.Players{Schema: protocol.Schema()}
	players.Observe(login, sent)
	require.Equal(t, "ada", players.On(dump.Origin{Conn: 1, From: schema.FromServer, Destination: client}))
	require.Empty(t, players.On(dump.Origin{Conn: 1, From: schema.FromClient}), "the first connection of another capture")

	for conn := 2; conn < 200_000; conn++ {
		players.Observe(login, dump.Origin{Conn: conn})
		if conn%1000 == 0 {
			require.Equal(t, "ada", players.On(sent), "a connection in use is remembered")
		}
	}
	require.Empty(t, players.On(dump.Origin{Conn: 2}), "an idle one is not")

	secretive := query.Players{Schema: schema.MustParse("p.dusk", "protocol p\nlist Login in Auth { player = 3 string secret }\nmessage auth = 0 Login")}
	secretive.Observe(login, sent)
	require.Empty(t, secretive.On(sent))
}
