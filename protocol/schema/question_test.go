package schema_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestAnEnumNamesTheQuestionsOfASession(t *testing.T) {
	s := parse(t, "import session\nenum LoginQuestion : ubyte { race = 0 }\nextend Login { badges = 32 indexed int }")
	login, reply := s.Message(0, schema.FromClient).Type.List, s.Message(0, schema.FromServer).Type.List
	require.Equal(t, "indexed string by LoginQuestion", login.Field(2).Type.String())
	require.Equal(t, "indexed Query by LoginQuestion", reply.Field(2).Type.String())
	require.Equal(t, "indexed int", login.Field(32).Type.String())
	require.Nil(t, s.Message(3, schema.FromServer).Type.Enum)

	s = parse(t, "include session\nenum PlayQuestion : ubyte { riddle = 0 }\nlist LoginQuestion {}")
	require.Equal(t, "PlayQuestion", s.Message(3, schema.FromServer).Type.Enum.Name)
	require.NotContains(t, s.String(), "by LoginQuestion")
}
