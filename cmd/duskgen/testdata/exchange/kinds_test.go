package exchange

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/fuzz"
	"github.com/duskmsg/duskmsg/netcode/replica"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestAMirrorGetsTheEntitiesOfEitherVersion(t *testing.T) {
	for _, p := range pairs {
		for i := range p.old.schema.Kinds {
			t.Run(p.name+"/old to new", func(t *testing.T) { replicate(t, p.old, p.new, i) })
			t.Run(p.name+"/new to old", func(t *testing.T) { replicate(t, p.new, p.old, i) })
		}
	}
}

// replicate creates entities of the kind that has this index in both versions.
func replicate(t *testing.T, host, guest version, index int) {
	// A generated Authority or Mirror embeds that of replica, and then has a field for each kind.
	authorityFields := call(t, reflect.ValueOf(host.newAuthority), replica.Options{}).Elem()
	authority := authorityFields.Field(0).Interface().(*replica.Authority)
	create := authorityFields.Field(1 + index).MethodByName("Create")
	mirrorFields := call(t, reflect.ValueOf(guest.newMirror), replica.MirrorOptions{}).Elem()
	mirror := mirrorFields.Field(0).Interface().(*replica.Mirror)
	find := mirrorFields.Field(1 + index).MethodByName("Get")

	const owner replica.Peer = 1
	viewer, err := authority.Join(owner, replica.ViewerOptions{})
	require.NoError(t, err)
	for seed := range int64(50) {
		state := reflect.New(create.Type().In(1)).Elem()
		fill(state, randomState(t, host.schema.Kinds[index], seed))
		id := call(t, call(t, create, owner, state.Interface()).MethodByName("ID")).Interface()
		for range 6 { // the first round trips only settle what both ends know
			require.NoError(t, authority.Tick(func(_ replica.Peer, update dusk.Message) { require.NoError(t, mirror.Receive(update)) }))
			if report, ok := mirror.Flush(); ok {
				require.NoError(t, viewer.Receive(report))
			}
		}
		remote := call(t, find, id)
		require.False(t, remote.IsNil(), "it didn't arrive: %+v", state)
		require.NoError(t, difference(state.Interface(), call(t, remote.MethodByName("Get")).Interface()))
	}
}

// call returns the first result of a function, and requires that its error, if it has one, is nil.
func call(t *testing.T, function reflect.Value, args ...any) reflect.Value {
	var values []reflect.Value
	for _, arg := range args {
		values = append(values, reflect.ValueOf(arg))
	}
	results := function.Call(values)
	if len(results) > 1 {
		require.Nil(t, results[1].Interface())
	}
	return results[0]
}

// randomState has the fuzzer make a packed type with the fields of k.
func randomState(t *testing.T, k *schema.EntityKind, seed int64) schema.Datum {
	twin := &schema.Packed{Code: 128, Fields: k.Fields}
	s := &schema.Schema{Messages: []*schema.Field{{Type: &schema.Type{Kind: schema.KindPacked, Packed: twin}}}}
	var c wire.Cursor
	c.ResetString(fuzz.New(seed, fuzz.Options{Schema: s}).Message().Wire())
	fields, _, err := twin.Parse(c.ConsumeCustom(twin.Code))
	require.NoError(t, err)
	for _, missing := range k.Fields[len(fields):] { // a payload may end early
		d := schema.Datum{Absent: missing.Optional}
		if missing.Default != nil {
			d.Value = *missing.Default
		}
		fields = append(fields, d)
	}
	return schema.Datum{Parts: fields}
}

// fill sets a zero value of a generated type.
func fill(v reflect.Value, d schema.Datum) {
	switch {
	case d.Absent:
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), d)
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(wire.TimeAt(d.Int)))
	case v.Kind() == reflect.Bool:
		v.SetBool(d.Int != 0)
	case v.CanInt():
		v.SetInt(d.Int)
	case v.CanUint():
		v.SetUint(uint64(d.Int))
	case v.CanFloat():
		v.SetFloat(d.Float)
	case v.Kind() == reflect.Struct:
		for i, part := range d.Parts {
			fill(v.Field(i), part)
		}
	case v.Kind() == reflect.Slice && d.Text == "":
		v.Set(reflect.MakeSlice(v.Type(), len(d.Parts), len(d.Parts)))
		for i, part := range d.Parts {
			fill(v.Index(i), part)
		}
	case v.Kind() == reflect.String:
		v.SetString(d.Text)
	default: // bytes, in a slice or an array
		v.Set(reflect.ValueOf([]byte(d.Text)).Convert(v.Type()))
	}
}
