package relayed

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
)

var signalsV2 = []MsgRelaySignal{
	{Accuse: &Ballot{Accused: 1, Term: 2, Score: 3, Agrees: true, Why: "too fast"}},
	{Ask: new(int64(1))},
	{Answer: &Ballot{Accused: 1, Term: 2, Score: 100}},
	{Acquit: &Acquittal{Accused: 1, Score: 67}},
	{Resign: new(int32(3))},
	{Consent: &Consent{ID: 2, Pin: &[32]byte{0: 1, 31: 2}}},
	{Consent: &Consent{ID: 2}},
	{Introduce: &Introduction{ID: 2, Address: "[2001:db8::1]:5000", Pin: [32]byte{0: 3, 31: 4}}},
	{Confirm: new(int64(128))},
}

func TestSignalsOfTheSecondRelease(t *testing.T) {
	file, err := os.Open("../../../../internal/testkit/compat/testdata/v2/signals.bin")
	require.NoError(t, err)
	defer file.Close()
	var read []MsgRelaySignal
	for m, err := range dusk.NewReader(file).All() {
		require.NoError(t, err)
		var signal MsgRelaySignal
		require.NoError(t, signal.UnmarshalDusk(m))
		read = append(read, signal)
	}
	require.Equal(t, signalsV2, read)
}
