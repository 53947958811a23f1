package main

import (
	"errors"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/bench/internal/bencdef"
	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/bench/internal/msgpmap"
	"github.com/duskmsg/duskmsg/bench/internal/msgptuple"
	"github.com/duskmsg/duskmsg/bench/internal/pb"
)

// chatLineup has the peers check that the text is UTF-8, as we always do. It also
// shows them without the check.
func chatLineup(s script) lineup {
	all := draw(samples, randomChat(chatBytes, s))
	return lineup{
		ours: newCodec("dusk", all, (*duskdef.MsgChat).AppendBinary,
			func(m *duskdef.MsgChat, b []byte) error { return m.UnmarshalBinary(b) }),
		peers: checkedChats(all),
		beside: []codec{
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
			newCodec("benc", all,
				func(m *bencdef.Chat, b []byte) ([]byte, error) {
					out := sized(b, m.Size())
					m.Marshal(out[len(b):])
					return out, nil
				},
				func(m *bencdef.Chat, b []byte) error { return m.Unmarshal(b) }),
		},
	}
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
		newCodec("benc+utf8.Valid", all,
			func(m *bencdef.Chat, b []byte) ([]byte, error) {
				out := sized(b, m.Size())
				m.Marshal(out[len(b):])
				return out, checked(nil, m.Text)
			},
			func(m *bencdef.Chat, b []byte) error { err := m.Unmarshal(b); return checked(err, m.Text) }),
	}
}

func checked(err error, text string) error {
	if !utf8.ValidString(text) {
		return errNotUTF8
	}
	return err
}
