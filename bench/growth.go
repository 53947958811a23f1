package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/dusk"
)

// A series is a workload at its usual size, at 10 and 100 times that, and at
// the format's limit.
type series struct {
	name, unit string
	sizes      [4]int
	// at returns n messages of a size, as entrants that encode, decode and Parse.
	at func(n, size int) [3]entrant
}

const (
	mostItems = math.MaxInt16
	// longestSide makes a square map just under the default limit of 16 MiB.
	longestSide = 1672
)

var allSeries = []series{
	{"move", "in a list", [4]int{1, 10, 100, mostItems}, growing(func(size int) func(*rand.Rand) duskdef.MsgMoves {
		return func(random *rand.Rand) duskdef.MsgMoves {
			return duskdef.MsgMoves{Value: convert[dusk.About[int8]](drawFrom(random, size, randomMove))}
		}
	})},
	{"login", "in a list", [4]int{1, 10, 100, mostItems}, growing(func(size int) func(*rand.Rand) duskdef.MsgLogins {
		return func(random *rand.Rand) duskdef.MsgLogins {
			return duskdef.MsgLogins{Value: convert[duskdef.Login](drawFrom(random, size, randomLogin(shortWord)))}
		}
	})},
	{"stats", "in a list", [4]int{1, 10, 100, mostItems}, growing(func(size int) func(*rand.Rand) duskdef.MsgParty {
		return func(random *rand.Rand) duskdef.MsgParty {
			return duskdef.MsgParty{Value: convert[duskdef.Stats](each(drawFrom(random, size, randomStats(shortWord)), (*stats).generated))}
		}
	})},
	{"inventory", "items", [4]int{inventoryItems, 10 * inventoryItems, 100 * inventoryItems, mostItems}, growing(randomInventory)},
	{"map", "squares", [4]int{mapSide * mapSide, 10 * mapSide * mapSide, 100 * mapSide * mapSide, longestSide * longestSide}, growing(func(squares int) func(*rand.Rand) duskdef.MsgMap {
		width := int(math.Sqrt(float64(squares)))
		for squares%width != 0 {
			width--
		}
		return randomMap(int16(width), int16(squares/width))
	})},
	{"chat-ascii", "bytes", chatSizes, growing(func(size int) func(*rand.Rand) duskdef.MsgChat { return randomChat(size, ascii) })},
	{"chat-cjk", "bytes", chatSizes, growing(func(size int) func(*rand.Rand) duskdef.MsgChat { return randomChat(size, cjk) })},
}

var chatSizes = [4]int{chatBytes, 10 * chatBytes, 100 * chatBytes, math.MaxUint16}

// generated is a pointer to a message type that duskgen wrote.
type generated[T any] interface {
	*T
	AppendBinary([]byte) ([]byte, error)
	UnmarshalBinary([]byte) error
}

// growing decodes from the zero value, so that all of a result's memory is counted.
func growing[T any, P generated[T]](message func(size int) func(*rand.Rand) T) func(n, size int) [3]entrant {
	return func(n, size int) [3]entrant {
		all := draw(n, message(size))
		encode := func(m *T, b []byte) ([]byte, error) { return P(m).AppendBinary(b) }
		c := newCodec("dusk", all, encode, func(m *T, b []byte) error { return P(m).UnmarshalBinary(b) })
		wire := encodes(encode).each(all)
		return [3]entrant{c.encoder(), c.coldDecoder(), reading("dusk", wire,
			decodes(func(m *dusk.Message, b []byte) (err error) { *m, err = dusk.Parse(b); return err }),
			func(m *dusk.Message, i int) error { return same(m.Wire(), string(wire[i])) })}
	}
}

// A step is a workload at one size.
type step struct {
	workload, size        string
	encode, decode, parse timing
}

// race takes fewer messages as they grow, so that each size but the limit asks
// about the same of the processor's caches.
func (s series) race() race {
	var all []entrant
	for _, size := range s.sizes {
		three := s.at(max(1, samples*s.sizes[0]/size), size)
		all = append(all, three[:]...)
	}
	return race{ours: all[0], beside: all[1:]}
}

func (s series) measure(budget time.Duration) (steps []step, err error) {
	r := s.race()
	if err := r.verify(); err != nil {
		return nil, fmt.Errorf("growth/%s, %w", s.name, err)
	}
	for t := range slices.Chunk(measure(r.entrants(), budget), 3) {
		size := fmt.Sprintf("%s %s", grouped(float64(s.sizes[len(steps)])), s.unit)
		steps = append(steps, step{s.name, size, t[0], t[1], t[2]})
	}
	return steps, nil
}
