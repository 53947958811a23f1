package link

import (
	"fmt"
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
)

// SetDictionary has the link's [Compression] use d for messages of up to 16 KiB, however
// short. Nil stops that. Both ends need the same one, and the receiver needs it first:
// a session sees to that at login.
func (l *Link) SetDictionary(d *dictionary.Dictionary) {
	l.dictionary.Store((*trained.Dictionary)(d))
}

// A chain is the messages that a link compresses against those before them. They must
// arrive in order, so only the default [Delivery] has one.
type chain struct {
	mu      sync.Mutex // held until the message is queued, and taken before the sender's
	history trained.History
}

// sendTrained is the rest of [Link.send], for a link that has a dictionary.
func (l *Link) sendTrained(dict *trained.Dictionary, m dusk.Message, d Delivery, p *Prepared, mark *Mark) error {
	if trained.IsContainer(m.Type()) {
		return ownCode(m.Type())
	}
	if l.traits.JSON || d.Secret || Compression(l.compression.Load()) != CompressionOn || !trained.Suits(m) {
		return l.enqueue(m, l.encode(m, d, p), d, mark)
	}

	// A chain costs each link a compression of its own, so a broadcast joins only the first link's.
	inOrder := d.route(l.traits.Multiplexed) == Delivery{}.route(l.traits.Multiplexed)
	switch {
	case inOrder && (p == nil || !p.chained.Swap(true)):
		return l.sendChained(dict, m, d, mark)
	case p != nil:
		return l.enqueue(m, p.packWith(dict), d, mark)
	}
	return l.enqueue(m, dict.Pack(m), d, mark)
}

func (l *Link) sendChained(dict *trained.Dictionary, m dusk.Message, d Delivery, mark *Mark) error {
	c := &l.out.chain
	c.mu.Lock()
	defer c.mu.Unlock()
	err := l.enqueue(m, c.history.Pack(dict, m), d, mark)
	if err != nil {
		c.history = trained.History{} // the peer won't have m
	}
	return err
}

// A trainedForm is a message as a dictionary alone compresses it.
type trainedForm struct {
	dictionary *trained.Dictionary
	data       string
}

func (p *Prepared) packWith(dict *trained.Dictionary) string {
	form := p.trained.Load()
	if form == nil || form.dictionary != dict {
		form = &trainedForm{dict, dict.Pack(p.message)}
		p.trained.Store(form)
	}
	return form.data
}

func ownCode(code dusk.Type) error {
	return fmt.Errorf("link: %w: code %d is for the link's own compression", dusk.ErrType, code)
}
