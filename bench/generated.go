package main

import (
	"slices"

	"github.com/duskmsg/duskmsg/bench/internal/bencdef"
	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/bench/internal/easypb"
	"github.com/duskmsg/duskmsg/bench/internal/msgpmap"
	"github.com/duskmsg/duskmsg/bench/internal/msgptuple"
	"github.com/duskmsg/duskmsg/bench/internal/pb"
)

// Each library's calls are spelled out for each type: a generic adapter would
// cost one an indirect call that another doesn't pay. Our decoders are wrapped
// in a function because the peers' must be.
//
// UnmarshalVT merges, so its target is emptied first. ResetVT, from
// vtprotobuf's pool feature, keeps the slices and what they point to, as msgp
// always does. Our decoders do so for a slice that is cut to length 0. benc
// always makes a new slice. Its Plain methods are its raw form, with no tags.

func moveLineup() lineup {
	all := draw(samples, randomMove)
	return lineup{
		ours: newCodec("dusk", all, (*duskdef.MsgMove).AppendBinary,
			func(m *duskdef.MsgMove, b []byte) error { return m.UnmarshalBinary(b) }),
		peers: []codec{
			newCodec("msgp-map", all, (*msgpmap.Move).MarshalMsg,
				func(m *msgpmap.Move, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("msgp-tuple", all, (*msgptuple.Move).MarshalMsg,
				func(m *msgptuple.Move, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("vtprotobuf", all,
				func(m *pb.Move, b []byte) ([]byte, error) {
					b = sized(b, m.SizeVT())
					return b, failure(m.MarshalToSizedBufferVT(b))
				},
				func(m *pb.Move, b []byte) error { *m = pb.Move{}; return m.UnmarshalVT(b) }),
			newCodec("benc", all,
				func(m *bencdef.Move, b []byte) ([]byte, error) {
					out := sized(b, m.Size())
					m.Marshal(out[len(b):])
					return out, nil
				},
				func(m *bencdef.Move, b []byte) error { return m.Unmarshal(b) }),
		},
		beside: []codec{
			newCodec("benc-raw", all,
				func(m *bencdef.Move, b []byte) ([]byte, error) {
					out := sized(b, m.SizePlain())
					m.MarshalPlain(len(b), out)
					return out, nil
				},
				func(m *bencdef.Move, b []byte) error { return failure(m.UnmarshalPlain(0, b)) }),
			newCodec("easyproto", all, (*easypb.Move).Append,
				func(m *easypb.Move, b []byte) error { return m.Unmarshal(b) }),
		},
	}
}

func packedMoveLineup() lineup {
	l := moveLineup()
	l.ours = newCodec("dusk", draw(samples, randomMove), (*duskdef.MsgPackedMove).AppendBinary,
		func(m *duskdef.MsgPackedMove, b []byte) error { return m.UnmarshalBinary(b) })
	return l
}

func loginLineup(word vocabulary) lineup {
	all := draw(samples, randomLogin(word))
	return lineup{
		ours: newCodec("dusk", all, (*duskdef.MsgLogin).AppendBinary,
			func(m *duskdef.MsgLogin, b []byte) error { return m.UnmarshalBinary(b) }),
		peers: []codec{
			newCodec("msgp-map", all, (*msgpmap.Login).MarshalMsg,
				func(m *msgpmap.Login, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("msgp-tuple", all, (*msgptuple.Login).MarshalMsg,
				func(m *msgptuple.Login, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("vtprotobuf", all,
				func(m *pb.Login, b []byte) ([]byte, error) {
					b = sized(b, m.SizeVT())
					return b, failure(m.MarshalToSizedBufferVT(b))
				},
				func(m *pb.Login, b []byte) error { *m = pb.Login{}; return m.UnmarshalVT(b) }),
			newCodec("benc", all,
				func(m *bencdef.Login, b []byte) ([]byte, error) {
					out := sized(b, m.Size())
					m.Marshal(out[len(b):])
					return out, nil
				},
				func(m *bencdef.Login, b []byte) error { return m.Unmarshal(b) }),
		},
		beside: []codec{
			newCodec("benc-raw", all,
				func(m *bencdef.Login, b []byte) ([]byte, error) {
					out := sized(b, m.SizePlain())
					m.MarshalPlain(len(b), out)
					return out, nil
				},
				func(m *bencdef.Login, b []byte) error { return failure(m.UnmarshalPlain(0, b)) }),
			newCodec("easyproto", all, (*easypb.Login).Append,
				func(m *easypb.Login, b []byte) error { return m.Unmarshal(b) }),
		},
	}
}

func statsLineup(word vocabulary) lineup {
	all := generatedStats(word)
	return lineup{
		ours: newCodec("dusk", all, (*duskdef.MsgStats).AppendBinary,
			func(m *duskdef.MsgStats, b []byte) error { return m.UnmarshalBinary(b) }),
		peers: []codec{
			newCodec("msgp-map", all, (*msgpmap.Stats).MarshalMsg,
				func(m *msgpmap.Stats, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("msgp-tuple", all, (*msgptuple.Stats).MarshalMsg,
				func(m *msgptuple.Stats, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("vtprotobuf", all,
				func(m *pb.Stats, b []byte) ([]byte, error) {
					b = sized(b, m.SizeVT())
					return b, failure(m.MarshalToSizedBufferVT(b))
				},
				func(m *pb.Stats, b []byte) error { *m = pb.Stats{}; return m.UnmarshalVT(b) }),
			newCodec("benc", all,
				func(m *bencdef.Stats, b []byte) ([]byte, error) {
					out := sized(b, m.Size())
					m.Marshal(out[len(b):])
					return out, nil
				},
				func(m *bencdef.Stats, b []byte) error { return m.Unmarshal(b) }),
		},
		beside: []codec{
			newCodec("benc-raw", all,
				func(m *bencdef.Stats, b []byte) ([]byte, error) {
					out := sized(b, m.SizePlain())
					m.MarshalPlain(len(b), out)
					return out, nil
				},
				func(m *bencdef.Stats, b []byte) error { return failure(m.UnmarshalPlain(0, b)) }),
			newCodec("easyproto", all, (*easypb.Stats).Append,
				func(m *easypb.Stats, b []byte) error { return m.Unmarshal(b) }),
		},
	}
}

func packedStatsLineup() lineup {
	l := statsLineup(shortWord)
	l.ours = newCodec("dusk", generatedStats(shortWord), (*duskdef.MsgPackedStats).AppendBinary,
		func(m *duskdef.MsgPackedStats, b []byte) error { return m.UnmarshalBinary(b) })
	return l
}

func inventoryLineup() lineup {
	all := draw(samples, randomInventory(inventoryItems))
	return lineup{
		ours: newCodec("dusk", all, (*duskdef.MsgInventory).AppendBinary,
			func(m *duskdef.MsgInventory, b []byte) error {
				m.Value = m.Value[:0]
				return m.UnmarshalBinary(b)
			}),
		peers: []codec{
			newCodec("msgp-map", all, (*msgpmap.Inventory).MarshalMsg,
				func(m *msgpmap.Inventory, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("msgp-tuple", all, (*msgptuple.Inventory).MarshalMsg,
				func(m *msgptuple.Inventory, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("vtprotobuf", all,
				func(m *pb.Inventory, b []byte) ([]byte, error) {
					b = sized(b, m.SizeVT())
					return b, failure(m.MarshalToSizedBufferVT(b))
				},
				func(m *pb.Inventory, b []byte) error { m.ResetVT(); return m.UnmarshalVT(b) }),
			newCodec("benc", all,
				func(m *bencdef.Inventory, b []byte) ([]byte, error) {
					out := sized(b, m.Size())
					m.Marshal(out[len(b):])
					return out, nil
				},
				func(m *bencdef.Inventory, b []byte) error { return m.Unmarshal(b) }),
		},
		beside: []codec{
			newCodec("benc-raw", all,
				func(m *bencdef.Inventory, b []byte) ([]byte, error) {
					out := sized(b, m.SizePlain())
					m.MarshalPlain(len(b), out)
					return out, nil
				},
				func(m *bencdef.Inventory, b []byte) error { return failure(m.UnmarshalPlain(0, b)) }),
			newCodec("easyproto", all, (*easypb.Inventory).Append,
				func(m *easypb.Inventory, b []byte) error { return m.Unmarshal(b) }),
		},
	}
}

func mapLineup() lineup {
	all := draw(samples, randomMap(mapSide, mapSide))
	return lineup{
		ours: newCodec("dusk", all, (*duskdef.MsgMap).AppendBinary,
			func(m *duskdef.MsgMap, b []byte) error {
				m.Value.Tiles = m.Value.Tiles[:0]
				return m.UnmarshalBinary(b)
			}),
		peers: []codec{
			newCodec("msgp-map", all, (*msgpmap.Map).MarshalMsg,
				func(m *msgpmap.Map, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("msgp-tuple", all, (*msgptuple.Map).MarshalMsg,
				func(m *msgptuple.Map, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
			newCodec("vtprotobuf", all,
				func(m *pb.Map, b []byte) ([]byte, error) {
					b = sized(b, m.SizeVT())
					return b, failure(m.MarshalToSizedBufferVT(b))
				},
				func(m *pb.Map, b []byte) error { m.ResetVT(); return m.UnmarshalVT(b) }),
			newCodec("benc", all,
				func(m *bencdef.TileMap, b []byte) ([]byte, error) {
					out := sized(b, m.Size())
					m.Marshal(out[len(b):])
					return out, nil
				},
				func(m *bencdef.TileMap, b []byte) error { return m.Unmarshal(b) }),
			newCodec("msgp-bin", all, appendBinMap, readBinMap),
		},
	}
}

// mapCopyLineup holds a map against a plain copy of its bytes, which no codec can beat by much.
func mapCopyLineup() lineup {
	wire := encodes((*duskdef.MsgMap).AppendBinary).each(draw(samples, randomMap(mapSide, mapSide)))
	return lineup{ours: mapLineup().ours, peers: []codec{copying(copyReusing, wire), copying(copyAllocating, wire)}}
}

// sized lengthens b by n bytes, for a library that fills a buffer and doesn't
// append. vtprotobuf fills it from the end, and so spares what b held.
func sized(b []byte, n int) []byte { return slices.Grow(b, n)[:len(b)+n] }

func failure[T any](_ T, err error) error { return err }
