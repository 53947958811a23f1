package schema_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// An outcome is what a change does to the peer that gets its example.
type outcome int

const (
	passes   outcome = iota
	noted            // no break, and no example
	widens           // no break, but the other version refuses the example
	refused          // a break: the other version refuses the example
	confused         // a break that validation can't see
)

func TestCompare(t *testing.T) {
	field := func(f string) string { return "list L { " + f + " }\nmessage m = 4 entity repeated L from server" }
	bits := func(f string) string { return "packed P = 128 { " + f + " }\nmessage m = 4 entity P" }
	nested := func(f string) string { return bits("a Q; b byte") + "\npacked Q = 129 { " + f + " }" }
	enum := func(v string) string { return "enum E : byte { " + v + " }\nmessage m = 4 E" }
	for _, c := range []struct {
		old, new string
		outcome  outcome
		text     string
	}{
		{field("a = 0 int"), field("a = 0 int; b = 1 string") + "\nmessage n = 5 int", passes, ""},
		{field("a = 0 int"), "list K { b = 0 int }\nmessage n = 4 entity repeated K from server", passes, ""},
		{field("a = 0 int"), field("reserved 0"), passes, ""},
		{field("a = 0 int"), field("a = 0 optional int"), passes, ""},
		{field("a = 0 int range 0 9"), field("a = 0 byte range 0 9"), passes, ""},
		{"message m = 4 int", "message m = 4 int from client\nmessage m = 4 int from server", passes, ""},
		{"message m = 4 int", "reserved 4", passes, ""},
		{enum("a = 0"), enum("renamed = 0, b = 1"), passes, ""},
		{bits("a bool"), bits("renamed bool; b int default 3"), passes, ""},
		{bits("a int"), bits("a int default 5"), passes, ""},

		{field("a = 0 string secret"), field("a = 0 string"), noted, "no longer secret"},
		{field("a = 0 int"), field("a = 1 int; reserved 0"), noted, "moved from 0 to 1"},
		{field("a = 0 short"), field("a = 0 long"), widens, "old readers refuse values outside -32768..32767"},
		{field("a = 0 uint"), field("a = 0 ulong"), widens, "widened from uint to ulong"},
		{"message m = 4 string max 5 from client", "message m = 4 string max 9 from client", widens, "upgrade servers first"},

		{field("a = 0 int"), field("a = 0 string"), refused, "L.a: the container changed from int to string"},
		{field("a = 0 int"), field("a = 0 entity int"), refused, "the container changed"},
		{field("a = 0 float"), field("a = 0 double"), refused, "the container changed"},
		{field("a = 0 int"), field("a = 0 ulong"), confused, "the container changed"},
		{field("a = 0 long"), field("a = 0 time"), confused, "the container changed"},
		{field("a = 0 repeated short"), field("a = 0 repeated int"), refused, "the container changed"},
		{field("a = 0 int"), field("a = 0 short"), refused, "the range narrowed"},
		{field("a = 0 int"), field("a = 0 uint"), refused, "the range narrowed"},
		{field("a = 0 int range 1 99"), field("a = 0 int range 1 50"), refused, "narrowed from 1..99 to 1..50"},
		{field("a = 0 int range 1 99"), field("a = 0 int range 1 200"), refused, "widened from 1..99 to 1..200"},
		{field("a = 0 float"), field("a = 0 float range 0 1"), refused, "the range narrowed"},
		{field("a = 0 double range 0 1"), field("a = 0 double range -1 1"), refused, "the range widened"},
		{field("a = 0 repeated ubyte range 1 6"), field("a = 0 repeated ubyte range 2 6"), refused, "the range narrowed"},
		{field("a = 0 repeated (string max 4)"), field("a = 0 repeated (string max 3)"), refused, "length narrowed from 4 to 3"},
		{field("a = 0 map<int, string> max 4"), field("a = 0 map<int, string> max 3"), refused, "length narrowed"},
		{field("a = 0 map<int, string>"), field("a = 0 map<int, bytes>"), refused, "the container changed"},
		{field("a = 0 map<int, string>"), field("a = 0 map<short, string>"), refused, "the range narrowed"},
		{field("a = 0 indexed int max 2"), field("a = 0 indexed int"), refused, "length widened"},
		{field("a = 0 bytes[16]"), field("a = 0 bytes[8]"), refused, "the length changed"},
		{field("a = 0 bytes[16]"), field("a = 0 bytes max 16"), refused, "the length changed"},
		{"message m = 4 string max 5", "message m = 4 string max 9", refused, "length widened from 5 to 9"},
		{"message m = 4 string max 9 from client", "message m = 4 string max 5 from client", refused, "length narrowed"},
		{"message m = 4 int", "message m = 4 int from server", refused, "the client may no longer send it"},
		{"message m = 4 int from client", "message m = 4 int", refused, "the server may now send it"},
		{"message m = 4 int from server", "message m = 4 int", refused, "the client may now send it"},
		{"message m = 4 int from client", "message m = 4 int from client\nmessage m = 4 string from server", refused, "the server may now send it"},
		{field("a = 0 int; b = 1 int"), field("oneof o { a = 0 int; b = 1 int }"), refused, "now in a oneof with a"},
		{field("oneof o { a = 0 int; b = 1 int }"), field("a = 0 int; b = 1 int"), refused, "no longer in a oneof"},
		{field("a = 0 int default 1"), field("a = 0 int default 2"), confused, "an old peer reads 1 and a new one 2"},
		{field("a = 0 int"), field(""), confused, `add "reserved 0"`},
		{field("reserved 0"), field("a = 0 int"), confused, "number 0 is reused: it was reserved"},
		{field("a = 0 int; b = 1 int"), field("b = 0 int; reserved 1"), confused, "number 0 is reused: it was a"},
		{"reserved 4", "message m = 4 int", confused, "number 4 is reused"},
		{enum("a = 0, b = 1"), enum("b = 0, a = 1"), confused, "E.b: number 0 is reused"},
		{"list Saved { a = 0 int }", "list Saved { a = 0 string }", confused, "Saved.a: the container changed"},

		{bits("a bool"), strings.Replace(bits("a bool"), "128", "129", 1), refused, "from entity P (custom 128) to entity P (custom 129)"},
		{bits("a bool; b byte"), bits("b byte; a bool"), confused, "P.a: it moved from place 1 to 2"},
		{bits("a int range 0 7"), bits("a int range 0 15"), refused, "its bits changed"},
		{bits("a float range 0 1 step 0.5"), bits("a float range 0 1 step 0.01"), refused, "its bits changed"},
		{field("p = 0 P") + "\npacked P = 128 { a int }", field("p = 0 P") + "\npacked P = 128 { a int default 5 }", confused, "L.p.a: the default"},
		{bits("a bool"), bits("a bool; b bool"), refused, "P.b: it was added without a default"},
		{bits("a bool; b bool"), bits("a bool"), refused, "P.b: it is gone"},
		{bits("a bool; b bool default true"), bits("a bool; b bool"), refused, "it lost its default"},
		{bits("a bool; b bool default true"), bits("a bool; b bool default false"), confused, "the default changed"},
		{bits("a string max 9"), bits("a string max 3"), refused, "length narrowed"},

		{bits("a bool"), bits("a bool; b optional int; c repeated int max 3"), passes, ""},
		{bits("a long"), bits("a long varint"), confused, "its bits changed from long to long varint"},
		{bits("a int"), bits("a optional int"), confused, "its bits changed"},
		{bits("a repeated bool max 7"), bits("a repeated bool max 8"), confused, "its bits changed"},
		{bits("a repeated bool max 7"), bits("a repeated bool max 5"), refused, "length narrowed from 7 to 5"},
		{nested("x bool"), nested("x bool; y bool default true"), confused, "a packed type inside another can't change"},
		{nested("x int range 0 7"), nested("x int range 0 15"), confused, "the bits of x changed"},
		{field("a = 0 vec2"), field("a = 0 vec3"), refused, "changed"},
		{field("a = 0 vec3"), field("a = 0 vec3 range 0 1"), refused, "the range narrowed"},
		{"message m = 4 messages max 3; message n = 5 int", "message m = 4 messages max 2; message n = 5 int", refused, "length narrowed"},
		{"call c = 4 {} returns { a = 0 int }", "call c = 4 { b = 0 int } returns { a = 0 int; c = 1 int }", passes, ""},
		{"call c = 4 {} returns { a = 0 int }", "call c = 4 {} returns { a = 0 string }", refused, "CResult.a: the container changed"},
		{"message m = 4 int rate 9", "message m = 4 int rate 2", noted, "rate"},
		{"message b = 5 messages; message m = 4 int", "message b = 5 messages; message m = 4 int rate 2", confused, "refuses a batch"},
		{"message b = 5 messages max 2; message m = 4 int", "message b = 5 messages max 2; message m = 4 int rate 2", noted, "rate"},
		{"message b = 5 messages from server; message m = 4 int", "message b = 5 messages from server; message m = 4 int rate 2", noted, "rate"},
		{"message m = 4 int", "message m = 4 int channel 1", noted, "channel"},
	} {
		t.Run(c.old+" to "+c.new, func(t *testing.T) {
			old, new := parse(t, c.old), parse(t, c.new)
			changes := schema.Compare(old, new)
			if c.outcome == passes {
				require.Empty(t, changes)
				return
			}
			require.NotEmpty(t, changes)
			change := changes[0]
			require.Contains(t, change.Text, c.text)
			require.Equal(t, c.outcome >= refused, change.Breaks)
			if c.outcome == noted {
				return
			}
			from := schema.Either
			receiver := old
			if change.Sender == old {
				receiver = new
			}
			if strings.Contains(c.text, "the client") {
				from = schema.FromClient
			} else if strings.Contains(c.text, "the server") {
				from = schema.FromServer
			}
			_, err := change.Sender.Validate(change.Example, from)
			require.NoError(t, err, "its sender allows the example")
			_, err = receiver.Validate(change.Example, from)
			if c.outcome != confused {
				require.Error(t, err, "its receiver refuses the example")
			}
		})
	}
}

func TestCompareReportsANewSecretInAnInput(t *testing.T) {
	const kind = "\nkind K = 1 { x int }"
	// Each source has %s where the new version says secret.
	for _, c := range []struct{ source, label string }{
		{"message m = 4 int %s" + kind, "message m"},
		{"message m = 4 int from client %s" + kind, "message m"},
		{"message m = 4 int from client\nmessage m = 4 string from server %s" + kind, "message m"},
		{"list L { next = 0 optional L; a = 1 int %s }\nmessage m = 4 entity map<int, repeated L>" + kind, "L.a"},
		{"list L { a = 0 int %s }\nmessage hidden = 3 L secret\nmessage m = 4 L" + kind, "L.a"},
		{"packed P = 128 { a bool %s }\nmessage m = 4 indexed P" + kind, "message m"},

		{"message m = 4 int %s", ""},
		{"message m = 4 int from server %s" + kind, ""},
		{"list L { a = 0 int %s }\nmessage m = 4 L secret" + kind, ""},
		{"packed P = 128 { a bool secret; b bool %s }\nmessage m = 4 P" + kind, ""},
	} {
		t.Run(c.source, func(t *testing.T) {
			old := parse(t, fmt.Sprintf(c.source, ""))
			new := parse(t, fmt.Sprintf(c.source, "secret"))
			changes := schema.Compare(old, new)
			if c.label == "" {
				require.Empty(t, changes)
				return
			}
			require.Len(t, changes, 1)
			require.True(t, changes[0].Breaks)
			require.Contains(t, changes[0].Text, c.label+": it is now secret")
			input := changes[0].Example
			_, err := old.Validate(input, schema.FromClient)
			require.NoError(t, err)
			require.False(t, scoped.HasSecret(old.Scope(schema.FromClient), input))
			require.True(t, scoped.HasSecret(new.Scope(schema.FromClient), input))
		})
	}
}

// numbered returns count lines, each with its number in place of every #.
func numbered(count int, line string) string {
	var lines strings.Builder
	for i := range count {
		lines.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)) + "\n")
	}
	return lines.String()
}

func TestExamplesStayInProportion(t *testing.T) {
	wide := "packed Wide = 128 {\n" + numbered(100, "a# bytes[65535]") + "}\n"
	for _, c := range []struct {
		source   string
		low, top int
	}{
		{"message m = 4 repeated bytes[65535] max %d", 20000, 30000},
		{"message m = 4 map<int, repeated indexed bytes[65535]> max %d", 10000, 16000},
		{"message m = 4 repeated (indexed bytes[65535] max %d)", 200, 250},
		{"message m = 4 repeated ubyte max %d", 15_000_000, 16_000_000},
		{"message m = 4 bytes max %d", 15_000_000, 2_000_000_000},
		{"packed P = 128 { a bytes max %d }\nmessage m = 4 P", 15_000_000, 16_000_000},
		{wide + "message m = 4 repeated Wide max %d", 1, 2},
		{wide + "list L {\n" + numbered(200, "a# = # Wide") + "b = 200 repeated Wide max %d }\nmessage m = 4 L", 1, 2},
	} {
		low := parse(t, fmt.Sprintf(c.source, c.low))
		top := parse(t, fmt.Sprintf(c.source, c.top))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		changes := append(schema.Compare(low, top), schema.Compare(top, low)...)
		example := top.Example(top.Messages[0])
		runtime.ReadMemStats(&after)

		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20), c.source)
		require.Len(t, changes, 2, c.source)
		for _, change := range changes {
			require.True(t, change.Breaks)
			require.ErrorIs(t, change.Example.Err(), dusk.ErrTooLarge)
		}
		_, err := top.Validate(example, schema.Either)
		require.NoError(t, err, c.source)
	}
}

func TestCompareStopsKeepingExamples(t *testing.T) {
	changes := schema.Compare(parse(t, numbered(100, "message m# = # bytes max 250000")), parse(t, numbered(100, "message m# = # bytes")))
	require.Len(t, changes, 100)
	require.NoError(t, changes[0].Example.Err())
	require.ErrorIs(t, changes[99].Example.Err(), dusk.ErrTooLarge)
}
