package dialect_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
)

func ExampleVisible() {
	fmt.Println(dialect.Visible("<script>100%s café 😀"))
	fmt.Println(dialect.Visible("\x1b[2J\r\nAda says: \u202eno\u009b\x00"))
	// Output:
	// <script>100%s café 😀
	// \x1b[2J\r\nAda says: \u202eno\u009b\x00
}

func TestTheNewFieldsAreThoseOfFigures(t *testing.T) {
	m, err := dusk.Marshal(0, dialect.Figures{Level: 2, NextLevel: 100})
	require.NoError(t, err)
	require.True(t, m.Get(dialect.FIELD_INFO_LEVEL).Equal(dusk.Int(dialect.FIELD_INFO_LEVEL, 2)))
	require.True(t, m.Get(dialect.FIELD_INFO_NEXTLEVEL).Equal(dusk.Int(dialect.FIELD_INFO_NEXTLEVEL, 100)))
}
