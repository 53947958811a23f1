package dialect_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func ExampleVisible() {
	fmt.Println(dialect.Visible("<script>100%s café 😀"))
	fmt.Println(dialect.Visible("\x1b[2J\r\nAda says: \u202eno\u009b\x00"))
	// Output:
	// <script>100%s café 😀
	// \x1b[2J\r\nAda says: \u202eno\u009b\x00
}

func TestTheAdditionsKeepTheirBytes(t *testing.T) {
	info := dialect.MsgInfoPlayer{Level: new(int32(2)), Nextlevel: new(int32(100))}.Encode()
	batch := dialect.MsgAtomic{Value: []dusk.Message{info, dialect.MsgReceipt{}.Encode()}}.Encode()
	want := dusk.List(24, dusk.List(15, dusk.Int(32, 2), dusk.Int(33, 100)), dusk.Notify(25))
	require.Equal(t, want.Wire(), batch.Wire())
}

func TestDuskZsPeersCanPlay(t *testing.T) {
	require.Empty(t, schema.Compare(protocol.Schema(), dialect.Schema()))
}
