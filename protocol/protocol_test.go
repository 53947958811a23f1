package protocol_test

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/duskztest"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// The original game fixes these numbers.
func TestNumbers(t *testing.T) {
	for prefix, names := range map[string]string{
		"MSG_": "AUTH PING QUIT QUERY CLEAR_FLAGS INIT_MAP UPDATE_MAP CHAT ADD_ENTITY UPDATE_ENTITY REMOVE_ENTITY MOVE UPDATE_ACTIONS " +
			"INVENTORY EQUIPMENT INFO_PLAYER INFO_PET UPDATE_MERCHANT EXIT_MERCHANT BATTLE_START BATTLE_UPDATE BATTLE_CHAT VIEW_TEXT COMMAND",
		"FIELD_AUTH_":   "RESULT REASON NEWPLAYER PLAYER PASS CLIENT",
		"AUTH_LOGIN_":   "OK FAILED EXISTS INCOMPLETE",
		"FIELD_QUERY_":  "PROMPT OPTIONS HIDDEN",
		"FIELD_ENTITY_": "FLAGS CONDITIONS",
		"ENTITY_FLAG_":  "- ALLY ENEMY - SLEEPING",
		"FIELD_INFO_": "HP MAXHP MP MAXMP CASH EXP STR STRBON INT INTBON DEX DEXBON CON CONBON WIS WISBON DAM DAMBON ARC ARCBON " +
			"CONDITIONS SKILLS SPELLS FOLLOWING FOLLOWED RANGE",
		"FIELD_MAP_":    "WIDTH HEIGHT ASSETLOCATION",
		"FIELD_TEXT_":   "NAME EDITABLE TEXT",
		"FIELD_BATTLE_": "TARGET HP MAXHP DAMAGE SOURCE WHAT OPPONENT",
		"WEAR_SLOT_":    "WIELD ARMS LEGS TORSO WAIST NECK SKULL EYES HANDS",
		"ENTITY_KIND_":  "PLAYER PET MOBILE SIGN PROP GAME_SHOP PLAYER_SHOP ITEM FOOD DRINK WEAPON ARMOUR CONTAINER TRAINING",
	} {
		for want, name := range strings.Fields(names) {
			if got, ok := protocol.Schema().Lookup(prefix + name); name != "-" {
				require.True(t, ok, prefix+name)
				require.EqualValues(t, want, got, prefix+name)
			}
		}
	}
}

// through returns a handler that stores the new encoding of what it is given.
func through[T interface{ Encode() dusk.Message }](out *dusk.Message) func(T) error {
	return func(v T) error {
		*out = v.Encode()
		return out.Err()
	}
}

// sorted returns m with its fields in order of name, which a struct doesn't keep.
func sorted(m dusk.Message) string {
	if m.Type() != dusk.TypeList {
		return m.Wire()
	}
	id, _ := m.EntityID()
	text := fmt.Sprint(m.Wire()[:2], id)
	for _, f := range slices.SortedFunc(m.Fields(), func(a, b dusk.Message) int { return cmp.Compare(a.Name(), b.Name()) }) {
		text += "{" + sorted(f) + "}"
	}
	return text
}

func TestCapturesPassThroughTheirTypes(t *testing.T) {
	var out dusk.Message
	server := protocol.ServerHandlers{OnAuth: through[protocol.MsgAuthFromClient](&out), OnCommand: through[protocol.MsgCommand](&out)}
	client := protocol.ClientHandlers{
		OnAuth: through[protocol.MsgAuthFromServer](&out), OnPing: through[protocol.MsgPing](&out),
		OnInitMap: through[protocol.MsgInitMap](&out), OnUpdateMap: through[protocol.MsgUpdateMap](&out),
		OnChat: through[protocol.MsgChat](&out), OnAddEntity: through[protocol.MsgAddEntity](&out),
		OnUpdateEntity: through[protocol.MsgUpdateEntity](&out), OnRemoveEntity: through[protocol.MsgRemoveEntity](&out),
		OnMove: through[protocol.MsgMove](&out), OnUpdateActions: through[protocol.MsgUpdateActions](&out),
		OnInventory: through[protocol.MsgInventory](&out), OnEquipment: through[protocol.MsgEquipment](&out),
		OnUpdateMerchant: through[protocol.MsgUpdateMerchant](&out), OnExitMerchant: through[protocol.MsgExitMerchant](&out),
		OnBattleUpdate: through[protocol.MsgBattleUpdate](&out),
	}
	for _, stream := range duskztest.Streams {
		from, dispatch := schema.FromServer, client.Dispatch
		if strings.HasSuffix(stream, ".client") {
			from, dispatch = schema.FromClient, server.Dispatch
		}
		for m, err := range dusk.NewReader(bytes.NewReader(duskztest.Read(t, stream+".bin"))).All() {
			require.NoError(t, err)
			for _, from := range []schema.Direction{from, schema.Either} {
				unknown, err := protocol.Schema().Validate(m, from)
				require.NoError(t, err)
				require.Empty(t, unknown)
			}
			out = dusk.Message{}
			require.NoError(t, dispatch(m))
			require.Equal(t, sorted(m), sorted(out), "%v", m)
		}
	}
}

// These are in no capture.
func TestJavaMessagesOfTheOlderEngine(t *testing.T) {
	labels := []string{"quit", "clear-flags", "info-pet", "battle-start", "battle-chat", "view-text", "login-failed", "entity-list-empty"}
	seen := 0
	for _, v := range duskztest.Vectors(t, "vectors.jsonl") {
		if slices.Contains(labels, v.Label) {
			m, _ := dusk.Parse(v.Bytes)
			unknown, err := protocol.Schema().Validate(m, schema.FromServer)
			require.NoError(t, err, v.Label)
			require.Empty(t, unknown, v.Label)
			seen++
		}
	}
	require.Len(t, labels, seen)
}

func Example() {
	handlers := protocol.ClientHandlers{
		OnMove: func(m protocol.MsgMove) error {
			fmt.Printf("%d went %c\n", m.ID, m.Value)
			return nil
		},
	}
	fmt.Println(handlers.Dispatch(protocol.MsgMove{ID: 195, Value: 'n'}.Encode()))
	fmt.Println(handlers.Dispatch(dusk.Notify(77)))
	// Output:
	// 195 went n
	// <nil>
	// <nil>
}
