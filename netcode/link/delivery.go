package link

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire/compressed"
	"github.com/duskmsg/duskmsg/netcode/link/internal/carrier"
)

// Channels is the number of channels. They are numbered from 0.
const Channels = carrier.Channels

// A Delivery says how a message travels. The zero value is reliable, on channel
// 0, at normal priority.
//
// Order holds among messages of the same Mode, Channel and Priority, and no others.
//
// Only QUIC has channels and datagrams. On a byte stream every message is
// reliable, and those of one Priority keep their order whatever their Channel.
type Delivery struct {
	Mode     Mode
	Channel  uint8
	Priority Priority
	// Secret keeps the message from being compressed, since the size would then
	// tell an eavesdropper something of the content.
	Secret bool
}

// A Mode is what is promised about a message's arrival.
type Mode uint8

// The modes.
const (
	Reliable   Mode = iota // it arrives, once and in order
	Unreliable             // it may be lost, or arrive out of order
	Latest                 // it may be lost, and is dropped if a later one came first
)

// A Priority decides which queued message is sent next. A higher one always wins.
type Priority int8

// The priorities.
const (
	Bulk Priority = iota - 1
	Normal
	Urgent
)

func (d Delivery) valid() bool {
	return d.Mode <= Latest && d.Channel < Channels && Bulk <= d.Priority && d.Priority <= Urgent
}

func (d Delivery) route(multiplexed bool) carrier.Route {
	r := carrier.Route{Rank: uint8(Urgent - d.Priority)}
	if multiplexed {
		r.Channel = d.Channel
		r.Datagram = d.Mode != Reliable
		r.Latest = d.Mode == Latest
	}
	return r
}

// MaxUnreliable returns the size of the largest message that can be sent
// unreliably just now, which grows as QUIC discovers the path's MTU. It is 0 on
// a byte stream, where such a message is sent reliably.
func (l *Link) MaxUnreliable() int { return l.conn.MaxDatagram() }

// Compression says what a link does with compressed messages. Each end has its
// own setting: have the receiver accept them before the sender starts.
type Compression uint8

// The settings.
const (
	CompressionOff    Compression = iota // none is sent, and receiving one ends the link
	CompressionAccept                    // none is sent, but the peer's are opened
	CompressionOn                        // also, messages from 512 bytes up are compressed if that shrinks them
)

// SetCompression applies c to the messages that are sent, or returned by Receive,
// from now on. It starts as [CompressionOff]. The JSON form is never sent compressed.
func (l *Link) SetCompression(c Compression) { l.compression.Store(uint32(c)) }

// A form is a way to encode a message.
type form uint8

const (
	plainForm form = iota
	compressedForm
	jsonForm
	forms
)

func (l *Link) formOf(size int, d Delivery) form {
	switch {
	case l.traits.JSON:
		return jsonForm
	case size >= compressed.MinSize && !d.Secret && Compression(l.compression.Load()) == CompressionOn:
		return compressedForm
	}
	return plainForm
}

// encode returns what to send for m. Unless p is nil, it is m prepared.
func (l *Link) encode(m dusk.Message, d Delivery, p *Prepared) string {
	f := l.formOf(len(m.Wire()), d)
	switch {
	case f == plainForm:
		return m.Wire()
	case p != nil:
		return p.encode(f)
	}
	return f.encode(m)
}

func (f form) encode(m dusk.Message) string {
	switch f {
	case jsonForm:
		text, _ := m.AppendJSON(make([]byte, 0, 64+2*len(m.Wire()))) // m is valid
		return view.String(append(text, '\n'))
	case compressedForm:
		if packed := compressed.Pack(m); len(packed) < len(m.Wire()) {
			return packed
		}
	}
	return m.Wire()
}

// A Prepared is a message for many links. Each form that they need, compressed
// or JSON, is made once. It is safe to share between goroutines.
type Prepared struct {
	message  dusk.Message
	delivery Delivery
	encoded  [forms]struct {
		once sync.Once
		data string
	}
	trained atomic.Pointer[trainedForm]
	chained atomic.Bool // a link has taken it into its chain
}

// Prepare returns m, ready to be broadcast with [Link.SendPrepared].
func Prepare(m dusk.Message, d Delivery) *Prepared { return &Prepared{message: m, delivery: d} }

// Format prints the message's shape for every verb, and never its bytes.
func (p *Prepared) Format(f fmt.State, verb rune) { p.message.Format(f, verb) }

func (p *Prepared) encode(f form) string {
	e := &p.encoded[f]
	e.once.Do(func() { e.data = f.encode(p.message) })
	return e.data
}
