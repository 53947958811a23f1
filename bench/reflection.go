package main

import (
	"github.com/fxamacker/cbor/v2"
	"google.golang.org/protobuf/proto"

	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/bench/internal/msgpmap"
	"github.com/duskmsg/duskmsg/bench/internal/pb"
	"github.com/duskmsg/duskmsg/dusk"
)

// taggedStats has no methods, so a library can only reflect on it.
type taggedStats struct {
	HP        int32  `dusk:"0" cbor:"0,keyasint"`
	Maxhp     int32  `dusk:"1" cbor:"1,keyasint"`
	MP        int32  `dusk:"2" cbor:"2,keyasint"`
	Maxmp     int32  `dusk:"3" cbor:"3,keyasint"`
	Exp       int32  `dusk:"4" cbor:"4,keyasint"`
	Str       int32  `dusk:"5" cbor:"5,keyasint"`
	Strbon    int32  `dusk:"6" cbor:"6,keyasint"`
	Int       int32  `dusk:"7" cbor:"7,keyasint"`
	Intbon    int32  `dusk:"8" cbor:"8,keyasint"`
	Dex       int32  `dusk:"9" cbor:"9,keyasint"`
	Dexbon    int32  `dusk:"10" cbor:"10,keyasint"`
	Con       int32  `dusk:"11" cbor:"11,keyasint"`
	Conbon    int32  `dusk:"12" cbor:"12,keyasint"`
	Wis       int32  `dusk:"13" cbor:"13,keyasint"`
	Wisbon    int32  `dusk:"14" cbor:"14,keyasint"`
	Dam       int32  `dusk:"15" cbor:"15,keyasint"`
	Dambon    int32  `dusk:"16" cbor:"16,keyasint"`
	Arc       int32  `dusk:"17" cbor:"17,keyasint"`
	Arcbon    int32  `dusk:"18" cbor:"18,keyasint"`
	Range     int32  `dusk:"19" cbor:"19,keyasint"`
	Cash      int64  `dusk:"20" cbor:"20,keyasint"`
	Title     string `dusk:"21" cbor:"21,keyasint"`
	Clan      string `dusk:"22" cbor:"22,keyasint"`
	Following string `dusk:"23" cbor:"23,keyasint"`
	Followed  string `dusk:"24" cbor:"24,keyasint"`
}

// arrayStats is CBOR's form with no keys.
type arrayStats struct {
	_ struct{} `cbor:",toarray"`
	msgpmap.Stats
}

// reflectionLineup calls each library's Marshal, which allocates its result,
// and its Unmarshal, from bytes.
func reflectionLineup() lineup {
	all := generatedStats(shortWord)
	return lineup{ours: marshaling(all), peers: []codec{
		cborCodec[msgpmap.Stats]("cbor-names", all),
		cborCodec[taggedStats]("cbor-numbers", all),
		cborCodec[arrayStats]("cbor-array", all),
		newCodec("protobuf", all,
			func(m *pb.Stats, _ []byte) ([]byte, error) { return proto.Marshal(m) },
			func(m *pb.Stats, b []byte) error { return proto.Unmarshal(b, m) }),
	}}
}

// onePassLineup takes bytes into the struct with no Message between.
func onePassLineup() lineup {
	l := reflectionLineup()
	l.ours = newCodec("dusk", generatedStats(shortWord), appendTagged, func(s *taggedStats, b []byte) error { return dusk.UnmarshalBytes(b, s) })
	return l
}

func appendTagged(s *taggedStats, b []byte) ([]byte, error) {
	return must(dusk.Marshal(duskdef.MSG_STATS, s)).AppendBinary(b)
}

func cborCodec[T any](name string, all []duskdef.MsgStats) codec {
	return newCodec(name, all,
		func(m *T, _ []byte) ([]byte, error) { return cbor.Marshal(m) },
		func(m *T, b []byte) error { return cbor.Unmarshal(b, m) })
}

// marshaling ends with a Message, which holds the encoded bytes as the peers' results do.
func marshaling(all []duskdef.MsgStats) codec {
	c := newCodec("dusk", all, appendTagged, func(s *taggedStats, b []byte) error {
		m, _ := dusk.Parse(b) // Unmarshal returns its error
		return dusk.Unmarshal(m, s)
	})
	c.encoder = func() entrant {
		want := encodes((*duskdef.MsgStats).AppendBinary).each(all)
		var latest dusk.Message
		e := writing("dusk", convert[taggedStats](all), encodes(func(s *taggedStats, _ []byte) (_ []byte, err error) {
			latest, err = dusk.Marshal(duskdef.MSG_STATS, s)
			return nil, err
		}), func(_ []byte, i int) error { return same(latest.Wire(), string(want[i])) })
		e.wire = meanSize(want)
		return e
	}
	return c
}
