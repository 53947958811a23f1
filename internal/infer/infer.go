// Package infer drafts a schema from traffic that has none.
//
// Every message names its own containers, so nothing is guessed. Each message is laid
// over a tree of the places that were seen before: a name, in a name, and so on. A place
// keeps counts and bounds and never a message, so memory doesn't grow with the traffic.
// The draft declares each place that always had the same container. It leaves out the
// others, and since peers skip what a schema lacks, all of the traffic is valid under it.
package infer

import (
	"cmp"
	"sync"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// These bound the memory, and keep a draft within the size that a schema may have.
const (
	maxFields = 2000 // for each sender
	maxDepth  = 12
)

var session = sync.OnceValue(func() *schema.Schema { return schema.MustParse("draft.dusk", "protocol draft\nimport session") })

// A Draft gathers what is known of a protocol. The zero value is ready.
type Draft struct {
	// Secrets marks the places whose values and lengths are kept out of the draft.
	// The default is the DuskZ protocol, which has those of a session.
	Secrets *schema.Schema

	// trees is indexed by sender. That of [schema.Either] has all messages.
	trees [3]tree
	count int

	hasLogin      bool // there was a session's MSG_AUTH
	breaksSession bool // a message has a session's name, and doesn't fit it
}

// A tree has the messages of one sender.
type tree struct {
	messages [256]place
	fields   int
}

// Add takes a valid message. Its sender is [schema.Either] if that is unknown.
func (d *Draft) Add(m dusk.Message, from schema.Direction) {
	d.count++
	secrets := cmp.Or(d.Secrets, protocol.Schema()).Scope(schema.Either)
	d.trees[schema.Either].add(m, secrets)
	if from != schema.Either {
		d.trees[from].add(m, secrets)
	}
	if m.Name() <= protocol.MSG_QUERY {
		_, err := session().Validate(m, from)
		d.breaksSession = d.breaksSession || err != nil
		d.hasLogin = d.hasLogin || isLogin(m)
	}
}

// Count returns how many messages were added.
func (d *Draft) Count() int { return d.count }

func isLogin(m dusk.Message) bool {
	if m.Name() != protocol.MSG_AUTH {
		return false
	}
	_, hasVerdict := m.Get(protocol.FIELD_AUTH_RESULT).EntityID()
	return hasVerdict || m.Has(protocol.FIELD_AUTH_PLAYER) && m.Has(protocol.FIELD_AUTH_PASS)
}

func (t *tree) add(m dusk.Message, secrets schema.Scope) {
	path := make([]*place, 0, maxDepth+1) // nil stands for a field that isn't followed
	for at := range scoped.Walk(secrets, m) {
		p := &t.messages[m.Name()]
		if at.Depth > 0 {
			p = t.field(path[at.Depth-1], at.Message.Name(), at.Depth)
		}
		path = append(path[:at.Depth], p)
		if p != nil {
			p.observe(at.Message, at.Secret())
		}
	}
}

// field counts a field of the list that was last seen at outer, and returns its place.
// It returns nil for a new one that is past the limits.
func (t *tree) field(outer *place, name dusk.Name, depth int) *place {
	if outer == nil {
		return nil
	}
	p := outer.fields[name]
	if p == nil {
		if t.fields == maxFields || depth > maxDepth {
			outer.incomplete = true
			return nil
		}
		if outer.fields == nil {
			outer.fields = map[dusk.Name]*place{}
		}
		p = new(place)
		outer.fields[name] = p
		t.fields++
	}
	if p.lastList == outer.count {
		p.repeats = true
	} else {
		p.lastList = outer.count
		p.lists++
	}
	return p
}
