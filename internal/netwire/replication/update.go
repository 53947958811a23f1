package replication

import (
	"math/bits"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// The bounds of a tick's length.
const (
	MinInterval = time.Millisecond
	MaxInterval = time.Hour
)

// MaxLag is the longest round trip that an update can state, in ticks.
const MaxLag = 255

// A Header begins an update, which an authority sends to a viewer.
type Header struct {
	Stream  Stream
	Number  uint64 // from 1
	Base    uint64 // the last update that the authority knows to have arrived
	Tick    uint64
	Applied uint64 // the last request that has had its effect
	Lag     uint64 // the round trip, in ticks
	Synced  bool   // the mirror has all that was in sight when it joined
	Partial bool   // some changes didn't fit
	Seeds   []Seed // none if the mirror has them

	// The greeting, which is sent while Base is 0.
	Fingerprint uint32
	Peer        uint64
	Interval    time.Duration

	// Vocabulary is the authority's, for a mirror that has kinds or fields which it lacks.
	// It may follow a greeting, in place of operations.
	Vocabulary []Term
}

// vocabularyMark stands where the first operation's slot would, and is no slot.
const vocabularyMark = MaxSlots

// maxHeaderBits is the size of the largest header, its message's own included.
const maxHeaderBits = 8*(2+3+1) + (31 + 51) + 3*64 + 13 + 17 + 2 + (7 + MaxSeeds*128) + (32 + 80 + 48)

func (h *Header) compose(c *packed.Composer) {
	h.Stream.compose(c)
	c.Uvarint(h.Number).Small(h.Number - h.Base - 1)
	c.Uvarint(h.Tick).Uvarint(h.Applied).Small(h.Lag)
	c.Bool(h.Synced).Bool(h.Partial)
	composeSeeds(c, h.Seeds)
	if h.Base == 0 {
		c.Uint32(h.Fingerprint).Uvarint(h.Peer).Uvarint(uint64(h.Interval))
	}
	if h.Vocabulary != nil {
		composeVocabulary(c.Small(vocabularyMark), h.Vocabulary)
	}
}

// ParseHeader reads the start of an update. Any error is left in p.
func ParseHeader(p *packed.Parser) (h Header) {
	h.Stream = parseStream(p)
	h.Number = parseCount(p)
	if h.Number == 0 || h.Stream.Serial == 0 {
		p.Fail(dusk.ErrRange, "updates and viewers count from 1")
	}
	h.Base = h.Number - 1 - parseSmall(p, min(Window, h.Number)-1, "updates since the base")
	h.Tick = parseCount(p)
	h.Applied = parseCount(p)
	h.Lag = parseSmall(p, MaxLag, "ticks of lag")
	h.Synced = parseBool(p)
	h.Partial = parseBool(p)
	h.Seeds = parseSeeds(p)
	if h.Base == 0 {
		p.Uint32(&h.Fingerprint).Uvarint(&h.Peer)
		h.Interval = time.Duration(parseCount(p))
		if h.Interval < MinInterval || h.Interval > MaxInterval {
			p.Fail(dusk.ErrRange, "a tick lasts from a millisecond to an hour")
		}
		if hasVocabulary(*p) {
			p.Small(new(uint64))
			h.Vocabulary = parseVocabulary(p)
			p.Close()
		}
	}
	return h
}

// hasVocabulary looks ahead, in a copy of a parser that has read a greeting.
func hasVocabulary(p packed.Parser) bool {
	var mark uint64
	if !p.AtEnd() {
		p.Small(&mark)
	}
	return mark == vocabularyMark
}

// A Verb is what an operation of an update, or a request of a report, does.
type Verb uint8

// The verbs.
const (
	Create Verb = iota
	Change      // in a report, a write
	Leave       // only in an update
	Destroy
	Input // only in a report
)

// Each operation starts with one of these symbols, in a Huffman code. They take 1,
// 2, 3, 4, 5 and 5 bits.
const (
	changeSameFields = iota // as the last change
	changeSameKind
	create
	change
	leave
	destroy
)

var operations, _ = packed.NewHuffman([]uint64{32, 15, 7, 3, 1, 1})

// MaxUpdateSize returns the most bytes that an update takes if it holds one entity of k.
func (k *Kind) MaxUpdateSize() int {
	total := maxHeaderBits + 33 + 5 + (31 + 51 + 56) + 17 + 13 + len(k.Fields)
	for cell := range k.Cells {
		total += k.Cells[cell].maxBits()
	}
	for i := range Fields(k.compound) {
		// The list of its cells: a count, and gaps that come to at most 2 bits a cell.
		size := k.Fields[i].Part.Size
		total += 2*bits.Len(uint(size+1)) + 2*size
	}
	return (total + 7) / 8
}

// An UpdateWriter composes an update. Operations go in rising order of slot.
type UpdateWriter struct {
	c     packed.Composer
	table *packed.StringSender
	next  int // the slot after the last operation's

	// What the last change held.
	kind  *Kind
	mask  Mask
	cells []int

	scratch []int
}

// Reset begins an update whose strings go through table.
func (w *UpdateWriter) Reset(h *Header, table *packed.StringSender) {
	w.table = table
	w.next = 0
	w.kind = nil
	h.compose(w.c.Reset())
}

func (w *UpdateWriter) begin(slot, symbol int) {
	w.c.Small(uint64(slot-w.next)).Symbol(symbol, operations)
	w.next = slot + 1
}

// Create puts an entity into a slot.
func (w *UpdateWriter) Create(slot int, id int64, k *Kind, s State) {
	mask := k.Differing(k.Defaults, s)
	w.scratch = k.appendCells(w.scratch[:0], mask, k.Defaults, s)
	w.begin(slot, create)
	composeID(&w.c, id)
	k.composeSelection(w.c.Small(uint64(k.Decl.Number)), mask, w.scratch)
	for _, cell := range w.scratch {
		k.Cells[cell].compose(&w.c, k.Get(s, cell), w.table)
	}
}

// Change says that the entity whose baseline is base has state s.
func (w *UpdateWriter) Change(slot int, k *Kind, base, s State) {
	mask := k.Differing(base, s)
	cells := k.appendCells(w.scratch[:0], mask, base, s)
	switch {
	case k != w.kind:
		w.begin(slot, change)
		k.composeSelection(w.c.Small(uint64(k.Decl.Number)), mask, cells)
	case mask != w.mask || mask&k.compound != 0 && !slices.Equal(cells, w.cells):
		w.begin(slot, changeSameKind)
		k.composeSelection(&w.c, mask, cells)
	default:
		w.begin(slot, changeSameFields)
	}
	w.kind, w.mask = k, mask
	w.cells, w.scratch = cells, w.cells
	for _, cell := range cells {
		if c := &k.Cells[cell]; c.Relative {
			composeDifference(&w.c, int64(s.N(cell)-base.N(cell)))
		} else {
			c.compose(&w.c, k.Get(s, cell), w.table)
		}
	}
}

// Remove empties a slot, whose entity left sight or was destroyed.
func (w *UpdateWriter) Remove(slot int, destroyed bool) {
	if destroyed {
		w.begin(slot, destroy)
	} else {
		w.begin(slot, leave)
	}
}

// Size returns the size of the message so far.
func (w *UpdateWriter) Size() int { return messageSize(&w.c) }

// AppendTaught appends the ids of the strings that the update teaches.
func (w *UpdateWriter) AppendTaught(ids []int) []int { return w.table.AppendTaught(ids, &w.c) }

// Message returns the update.
func (w *UpdateWriter) Message() dusk.Message {
	return w.c.Message(netwire.MsgUpdate, netwire.TypeUpdate)
}

// messageSize returns the size of c's message: a type, a name, a varint length and the payload.
func messageSize(c *packed.Composer) int {
	size := 2 + 1 + c.Size()
	for n := c.Size(); n >= 0x80; n >>= 7 {
		size++
	}
	return size
}

// An Operation is what an update says of one slot.
type Operation struct {
	Verb Verb
	Slot int
	ID   int64 // in a Create
	// In a Create, the cells that differ from their defaults. In a Change, those
	// that differ from the baseline, and a Relative one holds the difference.
	Patch
}

// ParseOperations reads the rest of an update, and calls visit for each
// operation that is whole. Any error is left in p.
func (l *Layout) ParseOperations(p *packed.Parser, learned TextReader, visit func(Operation)) {
	var last Patch // the last change
	for next := 0; !p.AtEnd(); {
		op := Operation{Slot: next + int(parseSmall(p, MaxSlots, "slots"))}
		symbol := leave
		next = op.Slot + 1
		if next > MaxSlots {
			p.Fail(dusk.ErrRange, "too many slots")
		}
		p.Symbol(&symbol, operations)
		switch symbol {
		case leave:
			op.Verb = Leave
		case destroy:
			op.Verb = Destroy
		case create:
			op.ID = parseID(p)
			op.Patch = l.parsePatch(p, learned)
		default:
			if symbol == change {
				last.Kind = l.parseKind(p)
			}
			if last.Kind == nil {
				p.Fail(dusk.ErrSyntax, "the first change names no kind")
				return
			}
			if symbol == changeSameFields {
				last.Values = slices.Clone(last.Values)
			} else {
				last = last.Kind.parseSelection(p)
			}
			op.Verb = Change
			op.Patch = last
			op.parseValues(p, learned, true)
		}
		if p.Err() == nil {
			visit(op)
		}
	}
}
