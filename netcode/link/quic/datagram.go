package quic

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	quicgo "github.com/quic-go/quic-go"

	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// A datagram is a lane's number and then whole messages. With the flag sequenced
// in that byte, a 32-bit count of the lane's sequenced datagrams comes between.
const (
	sequenced  = 0x80
	headerSize = 1 + 4
)

type datagrams struct {
	sent      [lanes]uint32 // the writer's
	buf       []byte        // the writer's
	backlog   backlog       // the writer's
	latest    [lanes]uint32 // the reader's
	discarded atomic.Uint64
}

// oversized is what no datagram holds. quic-go tells its limit only in refusing.
var oversized [1 << 11]byte

func (c *conn) MaxDatagram() int {
	if e, ok := errors.AsType[*quicgo.DatagramTooLargeError](c.quic.SendDatagram(oversized[:])); ok {
		return max(1, int(e.MaxDatagramPayloadSize)-headerSize)
	}
	return 1 // the peer takes no datagrams, and every message is larger than this
}

func (c *conn) writeDatagram(route carrier.Route, messages []byte) error {
	d := &c.datagrams
	now := time.Now()
	if !d.backlog.hasRoom(c.quic.ConnectionStats(), now) && c.quic.Context().Err() == nil {
		return carrier.ErrBusy
	}
	lane := route.Lane()
	d.buf = append(d.buf[:0], lane)
	if route.Latest {
		d.sent[lane]++
		d.buf[0] |= sequenced
		d.buf = binary.BigEndian.AppendUint32(d.buf, d.sent[lane])
	}
	d.buf = append(d.buf, messages...)
	err := c.quic.SendDatagram(d.buf)
	if _, ok := errors.AsType[*quicgo.DatagramTooLargeError](err); ok {
		return carrier.TooLarge{}
	}
	d.backlog.add(len(d.buf), now)
	return err
}

func (c *conn) readDatagrams() {
	for {
		b, err := c.quic.ReceiveDatagram(context.Background())
		if err != nil {
			return
		}
		messages, fresh, err := c.datagrams.open(b)
		if err != nil {
			c.violation(err)
			return
		}
		if !fresh || !c.Offer(carrier.Chunk{Data: messages, Lane: datagramLane, End: true}) {
			c.datagrams.discarded.Add(1)
		}
	}
}

// open returns a datagram's messages, and whether they are not stale.
func (d *datagrams) open(b []byte) (messages []byte, fresh bool, err error) {
	switch {
	case len(b) == 0 || b[0]&sequenced != 0 && len(b) < headerSize:
		return nil, false, fmt.Errorf("a datagram of %d bytes", len(b))
	case b[0]&^sequenced >= lanes:
		return nil, false, fmt.Errorf("a datagram of kind %d", b[0])
	case b[0]&sequenced == 0:
		return b[1:], true, nil
	}
	latest := &d.latest[b[0]&^sequenced]
	number := binary.BigEndian.Uint32(b[1:])
	fresh = int32(number-*latest) > 0 // the count may wrap
	if fresh {
		*latest = number
	}
	return b[headerSize:], fresh, nil
}
