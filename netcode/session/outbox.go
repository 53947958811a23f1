package session

import (
	"maps"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/link"
)

// keptCost is about what an outbox spends on a message, beside its bytes.
const keptCost = 192

// An outbox holds the reliable messages that the peer may not have, in the order of
// their sending. The zero value is empty.
//
// When it is full it forgets the oldest. That does no harm if they arrive, so a large
// burst never ends a healthy session. But until a receipt has them, the seat can't resume.
type outbox struct {
	kept      []keptMessage
	size      int
	forgotten map[link.Delivery]link.Mark // the last of each delivery, since each keeps its order
}

type keptMessage struct {
	prepared *link.Prepared
	delivery link.Delivery
	mark     link.Mark // on the present link
	size     int
}

func (o *outbox) isEmpty() bool { return len(o.kept) == 0 && len(o.forgotten) == 0 }

// add keeps a message. It reports false if that made it forget one that no link had
// taken, which is then lost for certain.
func (o *outbox) add(m keptMessage, limit int) bool {
	o.kept = append(o.kept, m)
	o.size += m.size
	for o.size > limit {
		oldest := o.kept[0]
		o.kept[0] = keptMessage{}
		o.kept = o.kept[1:]
		o.size -= oldest.size
		if oldest.mark == (link.Mark{}) {
			return false
		}
		if o.forgotten == nil {
			o.forgotten = make(map[link.Delivery]link.Mark)
		}
		o.forgotten[oldest.delivery] = oldest.mark
	}
	return true
}

// confirm lets go of what the peer has received, and reports whether all the rest is still here.
func (o *outbox) confirm(r link.Receipt) (complete bool) {
	o.kept = slices.DeleteFunc(o.kept, func(m keptMessage) bool { return r.Has(m.mark) })
	if len(o.kept) == 0 {
		o.kept = nil // an idle seat holds no buffer
	}
	o.size = 0
	for _, m := range o.kept {
		o.size += m.size
	}
	maps.DeleteFunc(o.forgotten, func(_ link.Delivery, mark link.Mark) bool { return r.Has(mark) })
	return len(o.forgotten) == 0
}

// resend queues everything on a new link. If that fails, the session's reader finds out.
func (o *outbox) resend(l *link.Link) {
	for i := range o.kept {
		o.kept[i].mark, _ = l.SendMarked(o.kept[i].prepared)
	}
}

// encodeReceipt returns a list with a count for each lane that has had messages.
func encodeReceipt(name dusk.Name, r link.Receipt) dusk.Message {
	var counts []dusk.Message
	for lane, count := range r {
		if count > 0 {
			counts = append(counts, dusk.Long(dusk.Name(lane), count))
		}
	}
	return dusk.List(name, counts...)
}

// parseReceipt reports whether m is a list of longs, and returns them by their names.
func parseReceipt(m dusk.Message) (r link.Receipt, ok bool) {
	for field := range m.Fields() {
		count, err := field.Long()
		if err != nil {
			return nil, false
		}
		for len(r) <= int(field.Name()) {
			r = append(r, 0)
		}
		r[field.Name()] = count
	}
	return r, m.Err() == nil && m.Type() == dusk.TypeList
}
