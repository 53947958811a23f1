package main

import (
	"math/rand/v2"
	"slices"

	"github.com/tinylib/msgp/msgp"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/bench/internal/msgpmap"
	"github.com/duskmsg/duskmsg/bench/internal/pb"
	"github.com/duskmsg/duskmsg/dusk"
)

// A field is one field of stats, as each format with keys writes it.
type field struct {
	dusk           dusk.Message
	msgp, protobuf []byte
}

// An edit changes the fields of a message to what another program might send.
type edit func(*rand.Rand, []field) []field

// shuffled gives each message an order of its own.
func shuffled(random *rand.Rand, fields []field) []field {
	random.Shuffle(len(fields), func(i, j int) { fields[i], fields[j] = fields[j], fields[i] })
	return fields
}

// withUnknown adds what a newer version might: three ints and two strings, in
// the middle and at the end.
func withUnknown(random *rand.Rand, fields []field) []field {
	fields = slices.Insert(fields, 10, intField(25, "Luck", random.Int32N(5001)), intField(26, "Luckbon", random.Int32N(5001)))
	return append(fields, intField(27, "Rank", random.Int32N(5001)), textField(28, "Home", shortWord(random)), textField(29, "Mount", shortWord(random)))
}

func intField(number dusk.Name, name string, v int32) field {
	return field{dusk.Int(number, v), msgp.AppendInt32(msgp.AppendString(nil, name), v),
		protowire.AppendVarint(protowire.AppendTag(nil, protowire.Number(number+1), protowire.VarintType), uint64(v))}
}

func textField(number dusk.Name, name, text string) field {
	return field{dusk.String(number, text), msgp.AppendString(msgp.AppendString(nil, name), text),
		protowire.AppendString(protowire.AppendTag(nil, protowire.Number(number+1), protowire.BytesType), text)}
}

// split cuts each format's message into its fields.
func split(m dusk.Message, asMsgp, asProtobuf []byte) (fields []field) {
	_, asMsgp, _ = msgp.ReadMapHeaderBytes(asMsgp)
	for f := range m.Fields() {
		rest := must(msgp.Skip(must(msgp.Skip(asMsgp))))
		_, _, n := protowire.ConsumeField(asProtobuf)
		fields = append(fields, field{f, asMsgp[:len(asMsgp)-len(rest)], asProtobuf[:n]})
		asMsgp, asProtobuf = rest, asProtobuf[n:]
	}
	return fields
}

// editedRace decodes stats that generated code didn't write. A tuple has no
// keys, so it can't take part. msgp drops unknown fields; the others keep them.
func editedRace(change edit) func() race {
	return func() race {
		content := generatedStats(shortWord)
		random := rand.New(rand.NewPCG(3, 4))
		asMaps := convert[msgpmap.Stats](content)
		var ours, maps, protobufs [][]byte
		for i, s := range draw(samples, randomStats(shortWord)) {
			fields := change(random, split(content[i].Encode(), must(asMaps[i].MarshalMsg(nil)), s.protobuf()))
			list := dusk.List(duskdef.MSG_STATS, each(fields, func(f *field) dusk.Message { return f.dusk })...)
			asMap, asProtobuf := msgp.AppendMapHeader(nil, uint32(len(fields))), []byte(nil)
			for _, f := range fields {
				asMap, asProtobuf = append(asMap, f.msgp...), append(asProtobuf, f.protobuf...)
			}
			ours = append(ours, must(list.MarshalBinary()))
			maps = append(maps, asMap)
			protobufs = append(protobufs, asProtobuf)
		}
		return race{
			ours: reading("dusk", ours, decodes((*duskdef.MsgStats).UnmarshalBinary), holds[duskdef.MsgStats](content)),
			peers: []entrant{
				reading("msgp-map", maps, decodes(func(m *msgpmap.Stats, b []byte) error { return failure(m.UnmarshalMsg(b)) }), holds[msgpmap.Stats](content)),
				reading("vtprotobuf", protobufs, decodes(func(m *pb.Stats, b []byte) error { *m = pb.Stats{}; return m.UnmarshalVT(b) }), holds[pb.Stats](content)),
			},
		}
	}
}
