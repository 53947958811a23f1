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

// stats is a player's sheet. Its fields are numbered in order. MessagePack,
// BSON and CBOR get it in two forms: keyed by name, as they are normally used,
// and by number, as their shortest keys.
type stats struct {
	ints  [20]int32
	long  int64
	texts [4]string
}

const (
	longField   = 20
	firstText   = 21
	statsFields = 25
)

var statsNames = [statsFields]string{
	"hp", "maxhp", "mp", "maxmp", "exp", "str", "strbon", "int", "intbon", "dex",
	"dexbon", "con", "conbon", "wis", "wisbon", "dam", "dambon", "arc", "arcbon", "range",
	"cash", "title", "clan", "following", "followed",
}

func randomStats(word vocabulary) func(*rand.Rand) stats {
	return func(random *rand.Rand) (s stats) {
		for i := range s.ints {
			s.ints[i] = random.Int32N(5001)
		}
		s.long = random.Int64N(1 << 40)
		for i := range s.texts {
			s.texts[i] = word(random)
		}
		return s
	}
}

// generatedStats returns the workload in the type that duskgen writes.
func generatedStats(word vocabulary) []duskdef.MsgStats {
	return each(draw(samples, randomStats(word)), (*stats).generated)
}

func (s *stats) generated() duskdef.MsgStats {
	m := new(duskdef.MsgStats)
	return *must(m, m.UnmarshalBinary(s.dusk()))
}

func (s *stats) build(b *dusk.Builder) *dusk.Builder {
	b.Reset().List(duskdef.MSG_STATS)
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

func (s *stats) appendNamedMsgp(b []byte) []byte {
	b = msgp.AppendMapHeader(b, statsFields)
	for i, v := range &s.ints {
		b = msgp.AppendInt32(msgp.AppendString(b, statsNames[i]), v)
	}
	b = msgp.AppendInt64(msgp.AppendString(b, statsNames[longField]), s.long)
	for i, text := range &s.texts {
		b = msgp.AppendString(msgp.AppendString(b, statsNames[firstText+i]), text)
	}
	return b
}

func (s *stats) dusk() []byte { return must(s.build(new(dusk.Builder)).AppendBinary(nil)) }

func (s *stats) msgp() []byte { return s.appendMsgp(nil) }

func (s *stats) namedMsgp() []byte { return s.appendNamedMsgp(nil) }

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

func statsName(field int) string { return statsNames[field] }

func (s *stats) bson() []byte { return s.keyedBSON(strconv.Itoa) }

func (s *stats) namedBSON() []byte { return s.keyedBSON(statsName) }

func (s *stats) keyedBSON(key func(field int) string) []byte {
	b := bsoncore.NewDocumentBuilder()
	for i, v := range s.ints {
		b.AppendInt32(key(i), v)
	}
	b.AppendInt64(key(longField), s.long)
	for i, text := range s.texts {
		b.AppendString(key(firstText+i), text)
	}
	return b.Build()
}

func (s *stats) cbor() []byte { return keyedCBOR(s, func(field int) int { return field }) }

func (s *stats) namedCBOR() []byte { return keyedCBOR(s, statsName) }

func keyedCBOR[K comparable](s *stats, key func(field int) K) []byte {
	fields := map[K]any{key(longField): s.long}
	for i, v := range s.ints {
		fields[key(i)] = v
	}
	for i, text := range s.texts {
		fields[key(firstText+i)] = text
	}
	return must(must(cbor.CanonicalEncOptions().EncMode()).Marshal(fields))
}

// readingStats returns an entrant that decodes each sample, and must get what want gives.
func readingStats[T comparable](name string, all []stats, encode func(*stats) []byte, decode func(*T, []byte) error, want func(*stats) T) entrant {
	return reading(name, each(all, encode), decodes(decode), func(got *T, i int) error { return same(*got, want(&all[i])) })
}
