package main

import (
	"errors"

	"github.com/fxamacker/cbor/v2"
	"github.com/tinylib/msgp/msgp"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/duskmsg/duskmsg/dusk"
)

// visited holds each value of a message under its field's number.
type visited struct {
	numbers [statsFields]int64
	texts   [statsFields]string
}

// visitRace reads every field as a program with no schema does: it asks for the
// type, then for the value.
func visitRace() race {
	all := draw(samples, randomStats(shortWord))
	numbers := map[string]int{}
	for i, name := range statsNames {
		numbers[name] = i
	}
	return race{ours: readingStats("dusk", all, (*stats).dusk, visitDusk, (*stats).visited), peers: []entrant{
		readingStats("msgp-raw-numbers", all, (*stats).msgp, visitMsgp(copyText), (*stats).visited),
		readingStats("msgp-raw-names", all, (*stats).namedMsgp, visitNamedMsgp, (*stats).visited),
		readingStats("bsoncore-numbers", all, (*stats).bson, visitBSON, (*stats).visited),
		readingStats("bsoncore-names", all, (*stats).namedBSON, visitBSON, (*stats).visited),
		readingStats("cbor-numbers", all, (*stats).cbor, visitCBOR(func(key uint8) int { return int(key) }), (*stats).visited),
		readingStats("cbor-names", all, (*stats).namedCBOR, visitCBOR(func(key string) int { return numbers[key] }), (*stats).visited),
	}}
}

func (s *stats) visited() (v visited) {
	for i, n := range s.ints {
		v.numbers[i] = int64(n)
	}
	v.numbers[longField] = s.long
	copy(v.texts[firstText:], s.texts[:])
	return v
}

// visitBorrowedRace has the peers of visitRace, which copy their strings, and one beside them that doesn't.
func visitBorrowedRace() race {
	all := draw(samples, randomStats(shortWord))
	return race{
		ours:   readingStats("dusk", all, (*stats).dusk, visitBorrowed, (*stats).visited),
		peers:  visitRace().peers,
		beside: []entrant{readingStats("msgp-raw-borrowed", all, (*stats).msgp, visitMsgp(borrowText), (*stats).visited)},
	}
}

func visitDusk(out *visited, b []byte) error {
	m, err := dusk.Parse(b)
	if err != nil {
		return err
	}
	return out.visit(m)
}

func visitBorrowed(out *visited, b []byte) error {
	m, err := dusk.ParseBorrowed(b)
	if err != nil {
		return err
	}
	return out.visit(m)
}

func (out *visited) visit(m dusk.Message) (err error) {
	for f := range m.Fields() {
		switch f.Type() {
		case dusk.TypeInt, dusk.TypeLong:
			out.numbers[f.Name()], err = f.Long()
		case dusk.TypeString:
			out.texts[f.Name()], err = f.Text()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func visitMsgp(mode textMode) func(*visited, []byte) error {
	return func(out *visited, b []byte) error {
		left, b, err := msgp.ReadMapHeaderBytes(b)
		for ; left > 0 && err == nil; left-- {
			var key uint8
			if key, b, err = msgp.ReadUint8Bytes(b); err != nil {
				break
			}
			switch msgp.NextType(b) {
			case msgp.IntType, msgp.UintType:
				out.numbers[key], b, err = msgp.ReadInt64Bytes(b)
			case msgp.StrType:
				var text []byte
				text, b, err = msgp.ReadStringZC(b)
				out.texts[key] = mode.text(text)
			default:
				b, err = msgp.Skip(b)
			}
		}
		return err
	}
}

// visitNamedMsgp files each value by its place, so that it pays for no lookup of a name.
func visitNamedMsgp(out *visited, b []byte) error {
	count, b, err := msgp.ReadMapHeaderBytes(b)
	for i := uint32(0); i < count && err == nil; i++ {
		if _, b, err = msgp.ReadMapKeyZC(b); err != nil {
			break
		}
		switch msgp.NextType(b) {
		case msgp.IntType, msgp.UintType:
			out.numbers[i], b, err = msgp.ReadInt64Bytes(b)
		case msgp.StrType:
			out.texts[i], b, err = msgp.ReadStringBytes(b)
		default:
			b, err = msgp.Skip(b)
		}
	}
	return err
}

// visitBSON files each value by its place too.
func visitBSON(out *visited, b []byte) error {
	for i, rest := 0, b[4:len(b)-1]; len(rest) > 0; i++ {
		element, after, ok := bsoncore.ReadElement(rest)
		if !ok {
			return errors.New("malformed BSON")
		}
		if v := element.Value(); v.Type == bsoncore.TypeString {
			out.texts[i] = v.StringValue()
		} else {
			out.numbers[i] = v.AsInt64()
		}
		rest = after
	}
	return nil
}

func visitCBOR[K comparable](number func(K) int) func(*visited, []byte) error {
	return func(out *visited, b []byte) error {
		var fields map[K]any
		err := cbor.Unmarshal(b, &fields)
		for key, v := range fields {
			switch v := v.(type) {
			case uint64:
				out.numbers[number(key)] = int64(v)
			case string:
				out.texts[number(key)] = v
			}
		}
		return err
	}
}
