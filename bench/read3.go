package main

import (
	"github.com/fxamacker/cbor/v2"
	"github.com/tinylib/msgp/msgp"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/duskmsg/duskmsg/dusk"
)

// three is an early int, the long and a string of stats.
type three struct {
	Int  int32  `cbor:"2,keyasint"`
	Long int64  `cbor:"20,keyasint"`
	Text string `cbor:"22,keyasint"`
}

func (s *stats) three() three { return three{s.ints[2], s.long, s.texts[1]} }

type namedThree struct {
	Int  int32  `cbor:"mp"`
	Long int64  `cbor:"cash"`
	Text string `cbor:"clan"`
}

// read3Race checks a whole message and reads three of its fields. In every
// library the string outlives the input.
func read3Race() race {
	all := draw(samples, randomStats(shortWord))
	want := (*stats).three
	return race{ours: readingStats("dusk", all, (*stats).dusk, read3Dusk, want), peers: []entrant{
		readingStats("msgp-raw-numbers", all, (*stats).msgp, read3Msgp(copyText), want),
		readingStats("msgp-raw-names", all, (*stats).namedMsgp, read3NamedMsgp, want),
		readingStats("bsoncore-numbers", all, (*stats).bson, read3BSON("2", "20", "22"), want),
		readingStats("bsoncore-names", all, (*stats).namedBSON, read3BSON("mp", "cash", "clan"), want),
		readingStats("cbor-numbers", all, (*stats).cbor, func(out *three, b []byte) error { return cbor.Unmarshal(b, out) }, want),
		readingStats("cbor-names", all, (*stats).namedCBOR, func(out *three, b []byte) error { return cbor.Unmarshal(b, (*namedThree)(out)) }, want),
	}}
}

// read3BorrowedRace has the peers of read3Race, which copy their strings, and one beside them that doesn't.
func read3BorrowedRace() race {
	all := draw(samples, randomStats(shortWord))
	return race{
		ours:   readingStats("dusk", all, (*stats).dusk, read3Borrowed, (*stats).three),
		peers:  read3Race().peers,
		beside: []entrant{readingStats("msgp-raw-borrowed", all, (*stats).msgp, read3Msgp(borrowText), (*stats).three)},
	}
}

func read3Dusk(out *three, b []byte) error {
	m, err := dusk.Parse(b)
	if err != nil {
		return err
	}
	return out.get(m)
}

func read3Borrowed(out *three, b []byte) error {
	m, err := dusk.ParseBorrowed(b)
	if err != nil {
		return err
	}
	return out.get(m)
}

func (out *three) get(m dusk.Message) (err error) {
	if out.Int, err = m.Get(2).Int(); err != nil {
		return err
	}
	if out.Long, err = m.Get(20).Long(); err != nil {
		return err
	}
	out.Text, err = m.Get(22).Text()
	return err
}

// A textMode says whether a decoded string is a copy, or refers to the input.
type textMode int

const (
	copyText textMode = iota
	borrowText
)

func (mode textMode) text(b []byte) string {
	if mode == borrowText {
		return msgp.UnsafeString(b)
	}
	return string(b)
}

func read3Msgp(mode textMode) func(*three, []byte) error {
	return func(out *three, b []byte) error {
		left, b, err := msgp.ReadMapHeaderBytes(b)
		for ; left > 0 && err == nil; left-- {
			var key uint8
			if key, b, err = msgp.ReadUint8Bytes(b); err != nil {
				break
			}
			switch key {
			case 2:
				out.Int, b, err = msgp.ReadInt32Bytes(b)
			case 20:
				out.Long, b, err = msgp.ReadInt64Bytes(b)
			case 22:
				var text []byte
				text, b, err = msgp.ReadStringZC(b)
				out.Text = mode.text(text)
			default:
				b, err = msgp.Skip(b)
			}
		}
		return err
	}
}

func read3NamedMsgp(out *three, b []byte) error {
	left, b, err := msgp.ReadMapHeaderBytes(b)
	for ; left > 0 && err == nil; left-- {
		var key []byte
		if key, b, err = msgp.ReadMapKeyZC(b); err != nil {
			break
		}
		switch string(key) {
		case "mp":
			out.Int, b, err = msgp.ReadInt32Bytes(b)
		case "cash":
			out.Long, b, err = msgp.ReadInt64Bytes(b)
		case "clan":
			out.Text, b, err = msgp.ReadStringBytes(b)
		default:
			b, err = msgp.Skip(b)
		}
	}
	return err
}

func read3BSON(intKey, longKey, textKey string) func(*three, []byte) error {
	return func(out *three, b []byte) error {
		doc := bsoncore.Document(b)
		if err := doc.Validate(); err != nil {
			return err
		}
		*out = three{doc.Lookup(intKey).Int32(), doc.Lookup(longKey).Int64(), doc.Lookup(textKey).StringValue()}
		return nil
	}
}
