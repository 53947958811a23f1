package game

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/netcode/rpc"
	"github.com/duskmsg/duskmsg/netcode/session"
)

func TestTheBytesOfACue(t *testing.T) {
	encoded, err := (&protocol.MsgCue{Slot: 2, Timer: &protocol.Timer{Seconds: 180}}).AppendBinary(nil)
	require.NoError(t, err)
	require.Equal(t, "00 09 00 02 02 00 02 00 02 00 01 03 00 00 00 00 b4", fmt.Sprintf("% x", encoded))
}

func TestCuesAreBounded(t *testing.T) {
	for _, cue := range []protocol.MsgCue{
		{Slot: -1},
		{Slot: cueSlots},
		{Line: &protocol.Line{Text: strings.Repeat("a", 121)}},
		{Marker: &protocol.Marker{Outline: make([]int8, 33)}},
	} {
		_, err := cue.AppendBinary(nil)
		require.Error(t, err)
	}
}

// Whatever a client accepts as a cue or an effect makes a frame of bounded size.
func FuzzCues(f *testing.F) {
	for _, cue := range []protocol.MsgCue{
		{Slot: cueSlots - 1},
		{Line: &protocol.Line{Text: "<b>", Heading: true}},
		{Timer: &protocol.Timer{Seconds: 61}},
		{Score: &protocol.Score{Label: "Us", Points: 2}},
		{Marker: &protocol.Marker{Place: protocol.Place{Entity: 7}, Outline: []int8{1, 2, 3}}},
		{Camera: &protocol.Place{At: protocol.Spot{X: 5}}},
	} {
		f.Add(must(cue.AppendBinary(nil)))
	}
	f.Add(must((&protocol.MsgEffect{Style: protocol.STYLE_BURST, Text: "+1"}).AppendBinary(nil)))

	loop := session.NewLoop()
	p := New(loop, rpc.Follow(loop, rpc.Options{Schema: protocol.Schema()}), Options{}).player
	f.Fuzz(func(t *testing.T, data []byte) {
		clear(p.cues[:])
		p.control(screen.Controls{})
		var cue protocol.MsgCue
		if cue.UnmarshalBinary(data) == nil {
			p.keepCue(cue)
		}
		var effect protocol.MsgEffect
		if effect.UnmarshalBinary(data) == nil {
			p.showEffect(effect)
		}
		frame, err := json.Marshal(p.frame())
		require.NoError(t, err)
		require.Less(t, len(frame), 4096)
	})
}
