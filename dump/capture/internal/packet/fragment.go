package packet

import (
	"bytes"
	"net/netip"
	"slices"

	"github.com/gopacket/gopacket/layers"
)

// Past these bounds, unfinished datagrams are dropped. TCP then has a gap there.
const (
	maxUnfinished = 128
	maxPieces     = 256
	maxDatagram   = 1 << 16
)

// fragments are the datagrams, of either version of IP, that have arrived in
// part, oldest first.
type fragments []*unfinished

type unfinished struct {
	key    fragmentKey
	pieces []piece // by offset
	stored int
}

type fragmentKey struct {
	source, destination netip.Addr
	protocol            layers.IPProtocol
	id                  uint32
}

type piece struct {
	offset, end int
	data        []byte // short of end, if the snap length cut it
	last        bool
}

// join adds the fragment in g. If that completes a datagram, it puts the whole in g.
func (f *fragments) join(g *datagram, id uint32, offset int, more bool) (complete bool) {
	key := fragmentKey{g.source, g.destination, g.protocol, id}
	i := slices.IndexFunc(*f, func(u *unfinished) bool { return u.key == key })
	if i < 0 {
		if len(*f) == maxUnfinished {
			*f = slices.Delete(*f, 0, 1)
		}
		i = len(*f)
		*f = append(*f, &unfinished{key: key})
	}
	u := (*f)[i]
	at, repeated := slices.BinarySearchFunc(u.pieces, offset, func(p piece, offset int) int { return p.offset - offset })
	if repeated {
		// A copy, or a later datagram that has the same id.
		u.stored -= len(u.pieces[at].data)
		u.pieces = slices.Delete(u.pieces, at, at+1)
	}
	if len(u.pieces) == maxPieces || u.stored+len(g.data) > maxDatagram || g.cut > maxDatagram {
		return false
	}
	u.pieces = slices.Insert(u.pieces, at, piece{offset, offset + len(g.data) + g.cut, bytes.Clone(g.data), !more})
	u.stored += len(g.data)

	size := 0
	for _, p := range u.pieces {
		if p.offset > size {
			return false
		}
		size = max(size, p.end)
	}
	if !u.pieces[len(u.pieces)-1].last {
		return false
	}
	g.data = make([]byte, 0, u.stored)
	for _, p := range u.pieces {
		if overlap := len(g.data) - p.offset; overlap >= 0 && overlap < len(p.data) {
			g.data = append(g.data, p.data[overlap:]...)
		}
	}
	g.cut = size - len(g.data)
	*f = slices.Delete(*f, i, i+1)
	return true
}
