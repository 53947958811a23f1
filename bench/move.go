package main

import (
	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/bench/internal/msgpmap"
	"github.com/duskmsg/duskmsg/bench/internal/msgptuple"
	"github.com/duskmsg/duskmsg/bench/internal/pb"
)

// moveLineup spells out each library's loops. A move takes so little time that
// an indirect call would be much of what is measured.
func moveLineup() lineup {
	all := draw(samples, randomMove)
	ours := loopCodec("dusk", all, func(ms []duskdef.MsgMove, b []byte) (_ []byte, err error) {
		for i := 0; i < len(ms) && err == nil; i++ {
			b, err = ms[i].AppendBinary(b[:0])
		}
		return b, err
	}, func(m *duskdef.MsgMove, inputs [][]byte) (err error) {
		for i := 0; i < len(inputs) && err == nil; i++ {
			err = m.UnmarshalBinary(inputs[i])
		}
		return err
	})
	asMap := loopCodec("msgp-map", all, func(ms []msgpmap.Move, b []byte) (_ []byte, err error) {
		for i := 0; i < len(ms) && err == nil; i++ {
			b, err = ms[i].MarshalMsg(b[:0])
		}
		return b, err
	}, func(m *msgpmap.Move, inputs [][]byte) (err error) {
		for i := 0; i < len(inputs) && err == nil; i++ {
			_, err = m.UnmarshalMsg(inputs[i])
		}
		return err
	})
	asTuple := loopCodec("msgp-tuple", all, func(ms []msgptuple.Move, b []byte) (_ []byte, err error) {
		for i := 0; i < len(ms) && err == nil; i++ {
			b, err = ms[i].MarshalMsg(b[:0])
		}
		return b, err
	}, func(m *msgptuple.Move, inputs [][]byte) (err error) {
		for i := 0; i < len(inputs) && err == nil; i++ {
			_, err = m.UnmarshalMsg(inputs[i])
		}
		return err
	})
	vt := loopCodec("vtprotobuf", all, func(ms []pb.Move, b []byte) (_ []byte, err error) {
		for i := 0; i < len(ms) && err == nil; i++ {
			b = sized(b[:0], ms[i].SizeVT())
			_, err = ms[i].MarshalToSizedBufferVT(b)
		}
		return b, err
	}, func(m *pb.Move, inputs [][]byte) (err error) {
		for i := 0; i < len(inputs) && err == nil; i++ {
			*m = pb.Move{}
			err = m.UnmarshalVT(inputs[i])
		}
		return err
	})
	return lineup{ours: ours, peers: []codec{asMap, asTuple, vt}}
}

func packedMoveLineup() lineup {
	l := moveLineup()
	l.ours = newCodec("dusk", draw(samples, randomMove), (*duskdef.MsgPackedMove).AppendBinary, (*duskdef.MsgPackedMove).UnmarshalBinary)
	return l
}
