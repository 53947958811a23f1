package main

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/bench/internal/msgpmap"
	"github.com/duskmsg/duskmsg/bench/internal/msgptuple"
	"github.com/duskmsg/duskmsg/bench/internal/pb"
)

// Each library's calls are spelled out for each type: a generic adapter would
// cost the peers an indirect call that we don't pay.
//
// UnmarshalVT merges, so its target is emptied first. ResetVT, from
// vtprotobuf's pool feature, keeps the slices and what they point to, as msgp
// always does. Our decoders do so for a slice that is cut to length 0.

func moveLineup() lineup {
	all := draw(samples, randomMove)
	return lineup{ours: newCodec("dusk", all, (*duskdef.MsgMove).AppendBinary, (*duskdef.MsgMove).UnmarshalBinary), peers: []codec{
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
	}}
}

func packedMoveLineup() lineup {
	l := moveLineup()
	l.ours = newCodec("dusk", draw(samples, randomMove), (*duskdef.MsgPackedMove).AppendBinary, (*duskdef.MsgPackedMove).UnmarshalBinary)
	return l
}

func loginLineup(word vocabulary) lineup {
	all := draw(samples, randomLogin(word))
	return lineup{ours: newCodec("dusk", all, (*duskdef.MsgLogin).AppendBinary, (*duskdef.MsgLogin).UnmarshalBinary), peers: []codec{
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
	}}
}

func statsLineup(word vocabulary) lineup {
	all := generatedStats(word)
	return lineup{ours: newCodec("dusk", all, (*duskdef.MsgStats).AppendBinary, (*duskdef.MsgStats).UnmarshalBinary), peers: []codec{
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
	}}
}

func packedStatsLineup() lineup {
	l := statsLineup(shortWord)
	l.ours = newCodec("dusk", generatedStats(shortWord), (*duskdef.MsgPackedStats).AppendBinary, (*duskdef.MsgPackedStats).UnmarshalBinary)
	return l
}

func inventoryLineup() lineup {
	all := draw(samples, randomInventory(inventoryItems))
	return lineup{ours: newCodec("dusk", all, (*duskdef.MsgInventory).AppendBinary,
		func(m *duskdef.MsgInventory, b []byte) error { m.Value = m.Value[:0]; return m.UnmarshalBinary(b) }), peers: []codec{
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
	}}
}

func mapLineup() lineup {
	all := draw(samples, randomMap(mapSide, mapSide))
	wire := encodes((*duskdef.MsgMap).AppendBinary).each(all)
	return lineup{ours: newCodec("dusk", all, (*duskdef.MsgMap).AppendBinary,
		func(m *duskdef.MsgMap, b []byte) error {
			m.Value.Tiles = m.Value.Tiles[:0]
			return m.UnmarshalBinary(b)
		}), peers: []codec{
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
	}, beside: []codec{copying(copyReusing, wire), copying(copyAllocating, wire)}}
}

// chatLineup holds the peers to our job, which includes checking the text. It
// shows them without the check too.
func chatLineup(s script) lineup {
	all := draw(samples, randomChat(chatBytes, s))
	return lineup{ours: newCodec("dusk", all, (*duskdef.MsgChat).AppendBinary, (*duskdef.MsgChat).UnmarshalBinary), peers: checkedChats(all), beside: []codec{
		newCodec("msgp-map", all, (*msgpmap.Chat).MarshalMsg,
			func(m *msgpmap.Chat, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
		newCodec("msgp-tuple", all, (*msgptuple.Chat).MarshalMsg,
			func(m *msgptuple.Chat, b []byte) error { return failure(m.UnmarshalMsg(b)) }),
		newCodec("vtprotobuf", all,
			func(m *pb.Chat, b []byte) ([]byte, error) {
				b = sized(b, m.SizeVT())
				return b, failure(m.MarshalToSizedBufferVT(b))
			},
			func(m *pb.Chat, b []byte) error { *m = pb.Chat{}; return m.UnmarshalVT(b) }),
	}}
}

var errNotUTF8 = errors.New("the text is not UTF-8")

func checkedChats(all []duskdef.MsgChat) []codec {
	return []codec{
		newCodec("msgp-map+utf8.Valid", all,
			func(m *msgpmap.Chat, b []byte) ([]byte, error) {
				b, err := m.MarshalMsg(b)
				return b, checked(err, m.Text)
			},
			func(m *msgpmap.Chat, b []byte) error { _, err := m.UnmarshalMsg(b); return checked(err, m.Text) }),
		newCodec("msgp-tuple+utf8.Valid", all,
			func(m *msgptuple.Chat, b []byte) ([]byte, error) {
				b, err := m.MarshalMsg(b)
				return b, checked(err, m.Text)
			},
			func(m *msgptuple.Chat, b []byte) error { _, err := m.UnmarshalMsg(b); return checked(err, m.Text) }),
		newCodec("vtprotobuf+utf8.Valid", all,
			func(m *pb.Chat, b []byte) ([]byte, error) {
				b = sized(b, m.SizeVT())
				return b, checked(failure(m.MarshalToSizedBufferVT(b)), m.Text)
			},
			func(m *pb.Chat, b []byte) error { *m = pb.Chat{}; err := m.UnmarshalVT(b); return checked(err, m.Text) }),
	}
}

func checked(err error, text string) error {
	if !utf8.ValidString(text) {
		return errNotUTF8
	}
	return err
}

// sized lengthens b by n bytes. vtprotobuf fills a buffer from its end.
func sized(b []byte, n int) []byte { return slices.Grow(b, n)[:len(b)+n] }

func failure[T any](_ T, err error) error { return err }
