package kitchen

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen/pantry"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func chat(text string) dusk.Message { return MsgChat{Value: text}.Encode() }

func TestABatchIsAListOfWholeMessages(t *testing.T) {
	members := []dusk.Message{chat("hi"), pantry.MsgRestock{Grams: 1}.Encode(), dusk.Notify(200)}
	m := MsgService{Value: members}.Encode()
	require.True(t, dusk.List(MSG_SERVICE, members...).Equal(m))

	var fromBytes, renamed, fromJSON MsgService
	require.NoError(t, fromBytes.UnmarshalBinary([]byte(m.Wire())))
	other, err := dusk.Marshal(7, fromBytes)
	require.NoError(t, err)
	require.NoError(t, renamed.UnmarshalDusk(other))
	text, err := json.Marshal(renamed)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &fromJSON))
	require.True(t, slices.EqualFunc(members, fromJSON.Value, dusk.Message.Equal))
}

func TestABatchRefusesWhatValidateDoes(t *testing.T) {
	for name, c := range map[string]struct {
		member dusk.Message
		cause  error
	}{
		"wrong container":        {dusk.Int(MSG_CHAT, 1), dusk.ErrType},
		"imported, out of range": {dusk.List(pantry.MSG_RESTOCK, dusk.Int(pantry.FIELD_JAR_GRAMS, 0)), dusk.ErrRange},
		"wrong direction":        {MsgBell{}.Encode(), schema.ErrDirection},
		"the same, further in":   {MsgCourse{Value: []dusk.Message{MsgBell{}.Encode()}}.Encode(), schema.ErrDirection},
		"past a max":             {dusk.List(MSG_COURSE, slices.Repeat([]dusk.Message{chat("")}, SEATS+1)...), dusk.ErrRange},
		"a call":                 {MsgSampleFromServer{}.Encode(), dusk.ErrType},
	} {
		members := []dusk.Message{chat("first"), c.member}
		require.ErrorIs(t, MsgService{Value: members}.Encode().Err(), c.cause, name)
		m := dusk.List(MSG_SERVICE, members...)
		refusedAlike[MsgService](t, c.cause, m)

		handlers := ClientHandlers{Other: func(dusk.Message) error { return errors.New("a handler has run") }}
		require.ErrorIs(t, handlers.Dispatch(m), c.cause, name)
	}
	require.ErrorIs(t, MsgService{Value: []dusk.Message{MsgHuge{}.Encode()}}.Encode().Err(), dusk.ErrRange)
}

func TestDispatchOpensABatch(t *testing.T) {
	var heard []string
	errFull := errors.New("full")
	handlers := ClientHandlers{
		OnChat: func(m MsgChat) error {
			heard = append(heard, m.Value)
			if m.Value == "enough" {
				return errFull
			}
			return nil
		},
		Other: func(m dusk.Message) error {
			heard = append(heard, m.String())
			return nil
		},
	}
	course := MsgCourse{Value: []dusk.Message{chat("b"), dusk.Notify(200)}}
	service := MsgService{Value: []dusk.Message{chat("a"), course.Encode(), chat("enough"), chat("c")}}
	require.Equal(t, errFull, handlers.Dispatch(service.Encode()))
	require.Equal(t, []string{"a", "b", "200 notify", "enough"}, heard)

	// Either end may send a course, but only a client rings the bell.
	rung := MsgCourse{Value: []dusk.Message{MsgBell{}.Encode()}}.Encode()
	require.ErrorIs(t, handlers.Dispatch(rung), schema.ErrDirection)
	require.NoError(t, new(ServerHandlers).Dispatch(rung))

	heard = nil
	handlers.OnService = func(m MsgService) error { return handlers.Dispatch(m.Value[3]) }
	require.NoError(t, handlers.Dispatch(service.Encode()))
	require.Equal(t, []string{"c"}, heard)
}
