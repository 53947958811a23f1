package replication

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/codec/view"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// A Report is what a mirror sends to its authority.
type Report struct {
	Stream Stream
	Latest uint64 // the last update that the mirror applied, or 0
	// Earlier has bit i set if it applied update Latest-1-i, for each i below Span.
	Earlier uint64
	Span    int

	// A mirror whose fingerprint is not the authority's sends its vocabulary.
	Differs    bool
	Vocabulary []Term

	First    uint64 // the number of the first request, from 1
	Requests []Request
}

// A Request is something that a mirror asks of its authority.
type Request struct {
	Verb  Verb
	ID    int64
	Patch // of a Destroy, only the Kind
	Input dusk.Message
}

// requestVerbs is indexed by a request's first two bits.
var requestVerbs = [4]Verb{Input, Change, Create, Destroy}

// Adapts reports whether the mirror can do without the kinds and fields that its authority
// lacks. It says so by following its vocabulary with First, though it has no requests.
func (r *Report) Adapts() bool { return r.Differs && r.First > 0 }

// Has reports whether the mirror applied an update.
func (r *Report) Has(number uint64) bool {
	return number == r.Latest || number < r.Latest && r.Earlier>>(r.Latest-1-number)&1 != 0
}

// Message returns r, with its first request and as many more as fit in budget.
func (r *Report) Message(budget int) dusk.Message {
	var c packed.Composer
	r.Stream.compose(&c)
	c.Uvarint(r.Latest).Small(uint64(r.Span)).Bits(r.Earlier&(1<<r.Span-1), r.Span)
	c.Bool(r.Differs)
	if r.Differs {
		composeVocabulary(&c, r.Vocabulary)
	}
	if len(r.Requests) > 0 || r.Differs && r.First > 0 {
		c.Uvarint(r.First)
	}
	for i := range r.Requests {
		before := c.Len()
		r.Requests[i].compose(&c)
		if i > 0 && messageSize(&c) > budget {
			c.Truncate(before)
			break
		}
	}
	return c.Message(netwire.MsgReport, netwire.TypeReport)
}

// Size returns the bytes that r takes in a report.
func (r *Request) Size() int {
	var c packed.Composer
	r.compose(&c)
	return c.Size()
}

func (r *Request) compose(c *packed.Composer) {
	c.Bits(uint64(slices.Index(requestVerbs[:], r.Verb)), 2)
	if r.Verb == Input {
		c.Bytes(view.Bytes(r.Input.Wire()))
		return
	}
	composeID(c, r.ID)
	r.Patch.compose(c)
}

// ParseReport reads a report. After an error, which is left in p, it returns the
// requests that were whole.
func (l *Layout) ParseReport(p *packed.Parser) (r Report) {
	r.Stream = parseStream(p)
	r.Latest = parseCount(p)
	r.Span = int(parseSmall(p, Window-1, "updates"))
	p.Bits(&r.Earlier, r.Span)
	r.Differs = parseBool(p)
	if r.Differs {
		r.Vocabulary = parseVocabulary(p)
	}
	if p.AtEnd() {
		return r
	}
	r.First = parseCount(p)
	if r.First == 0 {
		p.Fail(dusk.ErrRange, "requests count from 1")
	}
	for !p.AtEnd() {
		if len(r.Requests) == MaxBacklog {
			p.Fail(dusk.ErrCount, "too many requests")
		}
		if request := l.parseRequest(p); p.Err() == nil {
			r.Requests = append(r.Requests, request)
		}
	}
	return r
}

func (l *Layout) parseRequest(p *packed.Parser) (r Request) {
	var code uint64
	p.Bits(&code, 2)
	r.Verb = requestVerbs[code]
	if r.Verb != Input {
		r.ID = parseID(p)
		r.Patch = l.parsePatch(p, nil)
		return r
	}
	var wire []byte
	p.Bytes(&wire)
	var err error
	if r.Input, err = dusk.Parse(wire); err != nil {
		p.Fail(dusk.ErrSyntax, "an input is not one message: "+err.Error())
	}
	return r
}
