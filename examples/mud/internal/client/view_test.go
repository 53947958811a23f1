package client_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/protocol"
)

func TestAServerCantReachTheTerminal(t *testing.T) {
	const evil, safe = "\x1b[2J", `\x1b[2J`
	var v client.View
	require.NoError(t, v.Apply(dusk.List(dialect.MSG_ATOMIC,
		dusk.String(protocol.MSG_CHAT, evil),
		dusk.EntityUpdate(protocol.MSG_ADD_ENTITY, dusk.Entity{ID: 1, Name: evil}),
		dusk.Transaction(protocol.MSG_INVENTORY, dusk.Item{Name: evil, Units: evil}),
		dusk.Transaction(protocol.MSG_UPDATE_MERCHANT, dusk.Item{Name: evil}),
		dusk.List(protocol.MSG_EQUIPMENT, dusk.String(0, evil)),
		dusk.Strings(protocol.MSG_UPDATE_ACTIONS, evil),
		protocol.MsgBattleStart{Opponent: evil}.Encode(),
	)))
	for _, shown := range []string{
		v.Chat[0], v.Entities[1].Name, v.Inventory[0].Name, v.Inventory[0].Units, v.Shop[0].Name, v.Equipment[0], v.Actions[0], v.Opponent,
	} {
		require.Equal(t, safe, shown)
	}
}

func TestOddMessages(t *testing.T) {
	var v client.View
	require.NoError(t, v.Apply(dusk.Int(99, 1)), "an unknown name")
	require.NoError(t, v.Apply(dusk.Byte(protocol.MSG_MOVE, 'n').For(5)), "an unknown entity")
	require.ErrorIs(t, v.Apply(dusk.List(dialect.MSG_ATOMIC, dusk.Int(protocol.MSG_CHAT, 1))), dusk.ErrType)
	require.ErrorIs(t, v.Apply(dusk.Int(dialect.MSG_ATOMIC, 1)), dusk.ErrType)

	require.Equal(t, "void", v.Tile(0, 0).Name, "before any map")
	require.NoError(t, v.Apply(dusk.Map(protocol.MSG_UPDATE_MAP, dusk.TileMap{X: 9, Y: 5, Width: 3, Height: 1, Layers: 1, Tiles: []int16{1, 4, 999}})))
	for x, want := range map[int]string{7: "void", 8: "grass", 9: "wall", 10: "void", 11: "void"} {
		require.Equal(t, want, v.Tile(x, 5).Name)
	}
}

func TestChatIsBounded(t *testing.T) {
	var v client.View
	for i := range 1000 {
		require.NoError(t, v.Apply(dusk.String(protocol.MSG_CHAT, fmt.Sprint(i))))
	}
	require.Equal(t, []string{"998", "999"}, v.ChatSince(998))
	require.Empty(t, v.ChatSince(v.Heard))
	require.Len(t, v.ChatSince(0), 200)
}
