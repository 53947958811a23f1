package replication

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/packed"
)

// An id is an epoch, a flag for those that a mirror made, and 47 more bits: the
// authority's count, or else the serial of the mirror's stream and its own count.
const (
	epochShift = 48
	mirrorFlag = 1 << 47
	countBits  = 22

	MaxAuthorityIDs = mirrorFlag - 1
	MaxMirrorIDs    = 1<<countBits - 1
	MaxSerial       = 1<<(47-countBits) - 1
)

// A Stream is the updates that one authority sends to one viewer, from its joining.
type Stream struct {
	Epoch  uint64 // of the authority
	Serial uint64 // 1 for the first viewer to join it; 0 stands for the authority itself
}

// Before reports whether s began before other.
func (s Stream) Before(other Stream) bool {
	return s.Epoch < other.Epoch || s.Epoch == other.Epoch && s.Serial < other.Serial
}

// ID returns the nth id, from 1, of those that are made at the far end of s.
func (s Stream) ID(n uint64) int64 {
	if s.Serial != 0 {
		n |= mirrorFlag | s.Serial<<countBits
	}
	return int64(s.Epoch<<epochShift | n)
}

// SplitID is the inverse of Stream.ID.
func SplitID(id int64) (s Stream, n uint64) {
	s.Epoch = uint64(id) >> epochShift
	n = uint64(id) & MaxAuthorityIDs
	if id&mirrorFlag != 0 {
		s.Serial, n = n>>countBits, n&MaxMirrorIDs
	}
	return s, n
}

func (s Stream) compose(c *packed.Composer) { c.Small(s.Epoch).Small(s.Serial) }

func parseStream(p *packed.Parser) Stream {
	return Stream{parseSmall(p, MaxEpoch, "epochs"), parseSmall(p, MaxSerial, "viewers")}
}

func composeID(c *packed.Composer, id int64) {
	s, n := SplitID(id)
	s.compose(c)
	c.Uvarint(n)
}

func parseID(p *packed.Parser) int64 {
	s := parseStream(p)
	n := parseCount(p)
	if n == 0 || n > MaxAuthorityIDs || s.Serial != 0 && n > MaxMirrorIDs {
		p.Fail(dusk.ErrRange, "no entity has such an id")
	}
	return s.ID(n)
}
