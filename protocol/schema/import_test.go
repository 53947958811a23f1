package schema_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// loadFiles writes files into a new working directory, and loads main.dusk.
func loadFiles(t *testing.T, files map[string]string) (*schema.Schema, error) {
	t.Chdir(t.TempDir())
	for name, source := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
		require.NoError(t, os.WriteFile(name, []byte(source), 0o666))
	}
	return schema.Load("main.dusk")
}

// owners returns for each list the protocol whose code has it, or "" for the schema's own.
func owners(s *schema.Schema) map[string]string {
	found := map[string]string{}
	for _, l := range s.Lists {
		found[l.Name] = ""
		if l.Import != nil {
			found[l.Name] = l.Import.Name
		}
	}
	return found
}

func TestAFileThatIsImportedTwiceIsReadOnce(t *testing.T) {
	s, err := loadFiles(t, map[string]string{
		"main.dusk":        "protocol main\nimport \"shop/shop.dusk\"\nimport \"base/base.dusk\"\nlist Bag { item = 0 Item; offer = 1 Offer }",
		"shop/shop.dusk":   "protocol shop\nimport \"../base/base.dusk\"\nlist Offer { item = 0 Item }",
		"base/base.dusk":   "protocol base\ninclude weight\nlist Item { weight = 0 Weight }",
		"base/weight.dusk": "list Weight {}",
	})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"Bag": "", "Offer": "shop", "Item": "base", "Weight": "base"}, owners(s))
	require.Len(t, s.Imports, 2)
	require.Equal(t, "base", s.Imports[0].Name, "what is imported comes first")
}

func TestWhatHoldsAnExtendedTypeIsGeneratedAgain(t *testing.T) {
	s, err := loadFiles(t, map[string]string{
		"main.dusk": "protocol main\nextend Item { cursed = 1 bool }\nimport base",
		"base.dusk": "protocol base\nlist Item { count = 0 int }\nlist Bag { items = 0 repeated Item }\nlist Hero { bags = 0 map<int, Bag> }\nlist Pet {}",
	})
	require.NoError(t, err)
	require.Equal(t, map[string]string{"Item": "", "Bag": "", "Hero": "", "Pet": "base"}, owners(s))
	number, ok := s.Lookup("FIELD_ITEM_CURSED")
	require.True(t, ok)
	require.EqualValues(t, 1, number)
}

func TestErrorsOfImports(t *testing.T) {
	for base, want := range map[string]string{
		"list Item {}":                      `base.dusk:1:1: this file is imported, so start it with "protocol NAME"`,
		"protocol base\nimport main":        "base.dusk:2:8: import cycle: main.dusk imports base.dusk imports main.dusk; move what they share into a file of its own",
		"protocol base\nlist Bag {}":        "main.dusk:3:6: Bag is declared at base.dusk:2:6 too; rename one",
		"protocol base\nlist A { b = 0 B }": "base.dusk:2:16: unknown type B; declare it as a list, enum or packed type",
	} {
		_, err := loadFiles(t, map[string]string{"main.dusk": "protocol main\nimport base\nlist Bag {}", "base.dusk": base})
		require.EqualError(t, err, want, base)
	}
}

func TestAFileUsesOnlyWhatItImports(t *testing.T) {
	const base = "protocol base\nlist Item {}\nconst size = 4\ntype Key = int\nenum Slot : ubyte { head = 0 }"
	for use, name := range map[string]string{
		"list Bag { item = 0 Item }":                "Item",
		"list Bag { key = 0 Key }":                  "Key",
		"list Bag { name = 0 string max size }":     "size",
		"list Bag { n = 0 int default -size }":      "size",
		"list Bag { worn = 0 indexed int by Slot }": "Slot",
		"extend Item { cursed = 1 bool }":           "Item",
		"extend Slot { feet = 1 }":                  "Slot",
	} {
		for relation, c := range map[string]struct{ main, shop, user string }{
			"a sibling's":          {"import base\nimport shop", use, "shop"},
			"its importer's":       {"include base\nimport shop", use, "shop"},
			"an import's import's": {"import shop\n" + use, "import base", "main"},
		} {
			_, err := loadFiles(t, map[string]string{"main.dusk": "protocol main\n" + c.main, "shop.dusk": "protocol shop\n" + c.shop, "base.dusk": base})
			want := `^` + c.user + `.dusk:\d+:\d+: ` + name + ` is declared at base.dusk:\d+:\d+, in a file that ` + c.user + `.dusk doesn't import; .*$`
			require.Error(t, err, "%s: %s", relation, use)
			require.Regexp(t, want, err.Error(), relation)
		}
	}

	_, err := loadFiles(t, map[string]string{
		"main.dusk": "protocol main\nimport base\nextend Slot { feet = 1 }",
		"base.dusk": "protocol base\nenum Slot { head = 0 }\nlist Item { slot = 0 Slot default feet }",
	})
	require.EqualError(t, err, "base.dusk:3:35: feet is declared at main.dusk:3:15, in a file that base.dusk doesn't import; import that file, or move feet")
}

func TestIncludedFilesShareTheirNamesAndImports(t *testing.T) {
	_, err := loadFiles(t, map[string]string{
		"main.dusk":  "protocol main\ninclude left\ninclude right\nlist Own { item = 0 Item; weight = 1 Weight; login = 2 Login }",
		"left.dusk":  "import duskz\nlist Left { own = 0 Own; right = 1 Right }",
		"right.dusk": "import base\nlist Right {}",
		"base.dusk":  "protocol base\ninclude units\nconst most = 9\nlist Item {}",
		"units.dusk": "type Weight = int range 0 most",
	})
	require.NoError(t, err)
}

func TestImportDuskzIsThePackagesOwnSchema(t *testing.T) {
	source, err := os.ReadFile("../duskz.dusk")
	require.NoError(t, err)
	golden.Require(t, "duskz.dusk", string(source))

	s := parse(t, "import duskz")
	require.Empty(t, schema.Compare(protocol.Schema(), s))
	require.Empty(t, schema.Compare(s, protocol.Schema()))
}

func TestAPrintedSchemaNeedsNoOtherFile(t *testing.T) {
	s, err := loadFiles(t, map[string]string{
		"main.dusk": "protocol main\nimport session\nimport base\nextend Login { key = 32 Key secret }\ncall buy = 4 { n = 0 int } returns Item rate 2",
		"base.dusk": "protocol base\nconst size = 4\ntype Key = bytes[size]\nlist Item {}",
	})
	require.NoError(t, err)
	require.Equal(t, `protocol main
import session
const size = 4
type Key = bytes[4]
extend Login {
  key = 32 bytes[4] secret
}
list Item {
}
list Buy {
  n = 0 int
}
call buy = 4 Buy returns Item rate 2 burst 2
`, s.String())
	again, err := schema.Parse("printed.dusk", []byte(s.String()))
	require.NoError(t, err)
	require.Equal(t, s.String(), again.String())
}
