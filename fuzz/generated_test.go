package fuzz_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/gen/kitchen"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// generated is a pointer to one of the message types that duskgen writes.
type generated interface {
	dusk.Unmarshaler
	DuskName() dusk.Name
	AppendBinary([]byte) ([]byte, error)
	UnmarshalBinary([]byte) error
}

// A decoder is a generated type, and the declaration that it was made from.
type decoder struct {
	schema *schema.Schema
	from   schema.Direction
	goType reflect.Type
}

func (d decoder) new() generated { return reflect.New(d.goType).Interface().(generated) }

// decoders has every generated message type, by name. The tables of handlers list them.
var decoders = func() (byName [256][]decoder) {
	for _, table := range []decoder{
		{protocol.Schema(), schema.FromClient, reflect.TypeFor[protocol.ServerHandlers]()},
		{protocol.Schema(), schema.FromServer, reflect.TypeFor[protocol.ClientHandlers]()},
		{kitchen.Schema(), schema.FromClient, reflect.TypeFor[kitchen.ServerHandlers]()},
		{kitchen.Schema(), schema.FromServer, reflect.TypeFor[kitchen.ClientHandlers]()},
	} {
		for handler := range table.goType.Fields() {
			if handler.Name == "Other" {
				continue
			}
			d := decoder{table.schema, table.from, handler.Type.In(0)}
			name := d.new().DuskName()
			if !slices.ContainsFunc(byName[name], func(seen decoder) bool { return seen.goType == d.goType }) {
				byName[name] = append(byName[name], d)
			}
		}
	}
	return byName
}()

// FuzzGenerated holds the decoders of package protocol, and of a schema that has
// every feature, against Parse, Validate and the reference.
func FuzzGenerated(f *testing.F) {
	for _, data := range slices.Concat(seedBytes(20), seedExamples()) {
		f.Add(data)
	}
	f.Fuzz(checkGenerated)
}

func checkGenerated(t *testing.T, data []byte) {
	if len(data) < 2 {
		return
	}
	for _, d := range decoders[data[1]] {
		d.check(t, data)
	}
}

func (d decoder) check(t *testing.T, data []byte) {
	direct, lent := d.new(), exact(data)
	var directErr, validateErr error
	generatedCost.check(t, len(data), func() { directErr = direct.UnmarshalBinary(lent) })
	clear(lent) // what was decoded must not refer to it
	if directErr != nil {
		placed(t, directErr, len(data))
	}
	m, err := dusk.Parse(data)
	if err != nil {
		require.Error(t, directErr, "%v takes what Parse refuses with: %v", d.goType, err)
		return
	}

	parsed := d.new()
	require.Equal(t, directErr, parsed.UnmarshalDusk(m), "%v", d.goType)
	declared := d.schema.Message(m.Name(), d.from)
	from := declared.From // the type of a batch that goes both ways takes the messages of either end
	validateCost.check(t, len(data), func() { _, validateErr = d.schema.Validate(m, from) })
	require.Equal(t, validateErr == nil, directErr == nil, "%v gave %v, and Validate %v", d.goType, directErr, validateErr)
	if directErr != nil {
		return
	}
	seen := knownPart(direct)
	require.Equal(t, seen, knownPart(parsed))

	sent := nodeOf(t, m)
	newer := withStrangers(sent, declared.Type)
	if data := newer.encode(); len(data) < 32<<10 {
		require.NoError(t, direct.UnmarshalBinary(data), "%v, with unknown fields: %x", d.goType, data)
		require.Equal(t, seen, knownPart(direct), "%v, with unknown fields: %x", d.goType, data)
		_, err := d.schema.Validate(messageOf(t, newer), from)
		require.Equal(t, validateErr == nil, err == nil, "Validate gave %v, and with unknown fields %v", validateErr, err)
		sent = newer
	}

	forwarded, err := direct.AppendBinary(nil)
	if err != nil {
		// An absent field is zero, and that may be outside its range or add a level.
		require.True(t, errorIsAny(err, dusk.ErrRange, dusk.ErrTooDeep), "%v can't encode what it decoded: %v", d.goType, err)
		return
	}
	again, _ := widest.Parse(forwarded)
	requireKept(t, declared.Type, sent, nodeOf(t, again))
}

// withStrangers returns n as a newer or a hostile peer might send it: each record
// has unknown fields around its own, and then ends with a second of each name.
func withStrangers(n node, declared *schema.Type) node {
	if n.code != codeList {
		return n
	}
	const stranger = 239 // in no schema of these tests
	var fields, repeats []node
	for i, field := range n.fields {
		inner := typeOfField(declared, i, field.name)
		if inner != nil && isShadowed(declared, n, i) {
			inner = nil
		}
		if declared.List != nil && i < 8 {
			fields = append(fields, node{code: []int{codeNotify, codeBytes, 77, 130}[i%4], name: stranger, entity: i%3 == 1})
			repeats = append(repeats, node{code: codeNotify, name: field.name})
		}
		if inner != nil {
			field = withStrangers(field, inner)
		}
		fields = append(fields, field)
	}
	n.fields = append(fields, repeats...)
	return n
}

// typeOfField returns the type of a list's i'th field, or nil if it is unknown.
func typeOfField(list *schema.Type, i int, name byte) *schema.Type {
	switch {
	case list.Key != nil && i%2 == 0:
		return list.Key
	case list.List == nil:
		return list.Elem
	case list.List.Field(dusk.Name(name)) == nil:
		return nil
	}
	return list.List.Field(dusk.Name(name)).Type
}

func byName(list *schema.Type) bool { return list.List != nil || list.Kind == schema.KindIndexed }

// isShadowed reports whether an earlier field has won over the i'th.
func isShadowed(declared *schema.Type, n node, i int) bool {
	return byName(declared) && slices.IndexFunc(n.fields, func(f node) bool { return f.name == n.fields[i].name }) < i
}

// requireKept requires that every value that was sent, known or not, is in what
// the decoder's user sends on. Only an integer's width and the order of a
// record's fields may change, and absent fields appear.
func requireKept(t *testing.T, declared *schema.Type, sent, kept node) {
	require.True(t, sent.id == kept.id || declared != nil && !declared.Entity, "id %d became %d", sent.id, kept.id)
	switch {
	case declared == nil:
		require.Equal(t, sent.encode(), kept.encode(), "an unknown field")
	case declared.Kind == schema.KindPacked && slices.ContainsFunc(declared.Packed.Fields, (*schema.Field).MayBeMissing):
		require.True(t, strings.HasPrefix(bitsOf(kept.payload), bitsOf(sent.payload)), "%x became %x", sent.payload, kept.payload)
	case sent.code != codeList:
		require.True(t, slices.Equal(sent.numbers, kept.numbers) && slices.Equal(sent.payload, kept.payload) &&
			slices.EqualFunc(sent.texts, kept.texts, slices.Equal), "%+v became %+v", sent, kept)
	case byName(declared):
		for i, field := range sent.fields {
			if !isShadowed(declared, sent, i) {
				same, ok := kept.first(field.name)
				require.True(t, ok, "field %d is lost", field.name)
				requireKept(t, typeOfField(declared, i, field.name), field, same)
			}
		}
	default:
		require.Len(t, kept.fields, len(sent.fields))
		for i, field := range sent.fields {
			requireKept(t, typeOfField(declared, i, field.name), field, kept.fields[i])
		}
	}
}

// knownPart spells a decoded value without its unknown fields, so that it can be
// compared although it holds NaNs.
func knownPart(decoded any) string {
	var text strings.Builder
	spellValue(&text, reflect.ValueOf(decoded))
	return text.String()
}

func spellValue(text *strings.Builder, v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[dusk.Unknown]():
	case v.Type() == reflect.TypeFor[dusk.Message]():
		fmt.Fprintf(text, "%x", v.Interface().(dusk.Message).Wire())
	case v.Type() == reflect.TypeFor[time.Time]():
		fmt.Fprint(text, v.Interface())
	case kind == reflect.Pointer && !v.IsNil():
		spellValue(text, v.Elem())
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			text.WriteString(field.Name + ":")
			spellValue(text, value)
		}
	case kind == reflect.Slice && !v.Type().Elem().ConvertibleTo(reflect.TypeFor[int]()):
		for i := range v.Len() {
			spellValue(text, v.Index(i))
		}
	case kind == reflect.Map:
		var entries []string
		for key, value := range v.Seq2() {
			entries = append(entries, knownPart(key.Interface())+knownPart(value.Interface()))
		}
		slices.Sort(entries)
		text.WriteString(strings.Join(entries, ""))
	default:
		fmt.Fprint(text, v)
	}
	text.WriteByte(';')
}
