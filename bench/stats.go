package main

import (
	"math/rand/v2"
	"strconv"

	"github.com/fxamacker/cbor/v2"
	"github.com/tinylib/msgp/msgp"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/dusk"
)

// stats is a player's sheet. Its fields are numbered in order, and every format
// here keys them by that number, as its shortest keys.
type stats struct {
	ints  [20]int32
	long  int64
	texts [4]string
}

const (
	statsName   = 15
	longField   = 20
	firstText   = 21
	statsFields = 25
)

func randomStats(random *rand.Rand) (s stats) {
	for i := range s.ints {
		s.ints[i] = random.Int32N(5001)
	}
	s.long = random.Int64N(1 << 40)
	for i := range s.texts {
		s.texts[i] = word(random)
	}
	return s
}

// generatedStats returns the workload in the type that duskgen writes.
func generatedStats() []duskdef.MsgStats {
	return each(draw(samples, randomStats), func(s *stats) (m duskdef.MsgStats) {
		return *must(&m, m.UnmarshalBinary(s.dusk()))
	})
}

func (s *stats) build(b *dusk.Builder) *dusk.Builder {
	b.Reset().List(statsName)
	for i, v := range &s.ints {
		b.Int(dusk.Name(i), v)
	}
	b.Long(longField, s.long)
	for i, text := range &s.texts {
		b.String(dusk.Name(firstText+i), text)
	}
	return b.End()
}

func (s *stats) appendMsgp(b []byte) []byte {
	b = msgp.AppendMapHeader(b, statsFields)
	for i, v := range &s.ints {
		b = msgp.AppendInt32(msgp.AppendUint8(b, uint8(i)), v)
	}
	b = msgp.AppendInt64(msgp.AppendUint8(b, longField), s.long)
	for i, text := range &s.texts {
		b = msgp.AppendString(msgp.AppendUint8(b, uint8(firstText+i)), text)
	}
	return b
}

func (s *stats) dusk() []byte { return must(s.build(new(dusk.Builder)).AppendBinary(nil)) }

func (s *stats) msgp() []byte { return s.appendMsgp(nil) }

// protobuf has no field 0, so its numbers are one higher.
func (s *stats) protobuf() (b []byte) {
	for i, v := range s.ints {
		b = protowire.AppendVarint(protowire.AppendTag(b, protowire.Number(1+i), protowire.VarintType), uint64(v))
	}
	b = protowire.AppendVarint(protowire.AppendTag(b, 1+longField, protowire.VarintType), uint64(s.long))
	for i, text := range s.texts {
		b = protowire.AppendString(protowire.AppendTag(b, protowire.Number(1+firstText+i), protowire.BytesType), text)
	}
	return b
}

func (s *stats) bson() []byte {
	b := bsoncore.NewDocumentBuilder()
	for i, v := range s.ints {
		b.AppendInt32(strconv.Itoa(i), v)
	}
	b.AppendInt64(strconv.Itoa(longField), s.long)
	for i, text := range s.texts {
		b.AppendString(strconv.Itoa(firstText+i), text)
	}
	return b.Build()
}

func (s *stats) cbor() []byte {
	fields := map[uint8]any{longField: s.long}
	for i, v := range s.ints {
		fields[uint8(i)] = v
	}
	for i, text := range s.texts {
		fields[uint8(firstText+i)] = text
	}
	return must(must(cbor.CanonicalEncOptions().EncMode()).Marshal(fields))
}

// readingStats returns an entrant that decodes each sample, and must get what want gives.
func readingStats[T comparable](name string, all []stats, encode func(*stats) []byte, decode func(*T, []byte) error, want func(*stats) T) entrant {
	return reading(name, each(all, encode), decode, func(got *T, i int) error { return same(*got, want(&all[i])) })
}
