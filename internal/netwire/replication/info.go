package replication

// A CellInfo is all that a mirror in another language needs to know of a [Cell].
type CellInfo struct {
	Cell
	Min     int64  // the integer whose N is 0; of a ulong, the int64 with the same bits
	Top     uint64 // the highest N
	Width   int    // of Top, in bits
	Initial Value
	Governs int // how many of the next cells a Presence or a Count is about
}

// Info returns what c is made of.
func (c *Cell) Info() CellInfo { return CellInfo{*c, c.min, c.top, c.width, c.initial, c.governs} }

// Sums returns the checksum of the first n declared fields, for each n from 0 to all of them.
func (k *Kind) Sums() []uint32 { return k.sums }
