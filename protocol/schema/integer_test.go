package schema_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestWhatIsNoUlongIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		"message m = 4 ulong range 0 18446744073709551616":                            "want a whole number from 0 to 18446744073709551615",
		"message m = 4 ulong range -1 5":                                              "want a whole number from 0 to 18446744073709551615",
		"message m = 4 ulong range 18446744073709551615 1":                            "the range is empty",
		"enum E : ulong { a = -1 }":                                                   "from 0 to 18446744073709551615",
		"enum E : ulong { a = 0x8000000000000000; reserved 5 to 0x8000000000000001 }": "number 9223372036854775808 is reserved",
		"enum E : ulong { a = 0x8000000000000000; b = 0x8000000000000000 }":           "number 9223372036854775808 is taken",
	} {
		_, err := schema.Parse("p.dusk", []byte("protocol p\n"+source))
		require.ErrorContains(t, err, want, source)
	}
}

func TestCompareOrdersUlongsBeyondTheHighestLong(t *testing.T) {
	version := func(high string) *schema.Schema {
		return schema.MustParse("p.dusk", "protocol p\nmessage m = 4 ulong range 1 "+high)
	}
	changes := schema.Compare(version("18446744073709551615"), version("9223372036854775808"))
	require.Len(t, changes, 1)
	require.Contains(t, changes[0].Text, "narrowed from 1..18446744073709551615 to 1..9223372036854775808")
}

func TestCompareSaysWhichUlongToReserve(t *testing.T) {
	version := func(values string) *schema.Schema {
		return parse(t, "enum E : ulong { "+values+" }\nmessage m = 4 E")
	}
	old := version("top = 18446744073709551615")
	changes := schema.Compare(old, version(""))
	require.Len(t, changes, 1)
	require.Contains(t, changes[0].Text, `add "reserved 18446744073709551615"`)
	require.Empty(t, schema.Compare(old, version("reserved 18446744073709551615")))
}
