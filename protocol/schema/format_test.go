package schema_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestFormat(t *testing.T) {
	for what, c := range map[string]struct{ source, want string }{
		"nothing": {"\n \n", ""},
		"spaces": {
			"message\ta=4 map < bytes [ 4 ] , ( int range - n n ) >  max 3 ;const n=1",
			"message a = 4 map<bytes[4], (int range -n n)> max 3; const n = 1\n",
		},
		"a position": {"kind K=1 at p . x ,p.y{p vec2}\nlist L{ }", "kind K = 1 at p.x, p.y { p vec2 }\nlist L {}\n"},
		"blocks": {
			"list L\n{\n\n\toneof o {\na=0 int\n\n}\nreserved 1 ,2\n      }",
			"list L {\n  oneof o {\n    a = 0 int\n  }\n  reserved 1, 2\n}\n",
		},
		"blank lines": {"\n\nimport a\n\n\n\nimport b\r\n\r\n", "import a\n\nimport b\n"},
		"names line up": {
			"list L {\na = 0 int\n// of b\nlonger = 10 int\n\nc = 2 int\n}\npacked P = 128 {\nx int\nspeed float\n}",
			"list L {\n  a      = 0 int\n  // of b\n  longer = 10 int\n\n  c = 2 int\n}\npacked P = 128 {\n  x     int\n  speed float\n}\n",
		},
		"unlike declarations don't": {"const a = 1\nmessage b = 4 int\nmessage cc = 5 int", "const a = 1\nmessage b  = 4 int\nmessage cc = 5 int\n"},
		"comments line up": {
			"const a = \"é\"//one \nconst b = 10000 //  two\nconst c = 1000000000\nconst d = 1 // three",
			"const a = \"é\"   //one\nconst b = 10000 //  two\nconst c = 1000000000\nconst d = 1 // three\n",
		},
		"a comment before a brace": {"list L // of L\n{\n}", "list L // of L\n{\n}\n"},
		"text is kept":             {"const a = \"x  // {\" // caf\xe9\t!", "const a = \"x  // {\" // caf\xe9\t!\n"},
		"names need not resolve":   {"include \"gone.dusk\"\nextend Gone { a = 0 Nope }", "include \"gone.dusk\"\nextend Gone { a = 0 Nope }\n"},
	} {
		for _, source := range []string{c.source, c.want} {
			got, err := schema.Format("p.dusk", strings.NewReader(source))
			require.NoError(t, err, what)
			require.Equal(t, c.want, string(got), what)
		}
	}
}

func TestFormatRefusesBadSyntax(t *testing.T) {
	_, err := schema.Format("p.dusk", strings.NewReader("list L {\n  a 0 int"))
	require.EqualError(t, err, "p.dusk:1:8: this \"{\" is never closed; add \"}\"\np.dusk:2:5: want \"=\" and a number, found \"0\"")
}

func TestOneLongNameIsNotLinedUpWith(t *testing.T) {
	source := "const " + strings.Repeat("a", 100_000) + " = 1\n" + strings.Repeat("const b = 1\n", 1000)
	got, err := schema.Format("p.dusk", strings.NewReader(source))
	require.NoError(t, err)
	require.Len(t, got, len(source))
}
