package trained

import (
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/view"
)

// How a dictionary is chosen
//
// Messages are cut into pieces. A gram is any run of eight bytes, and its weight is the
// number of pieces that have it. The piece with the most weight for its length is taken,
// and its grams then weigh nothing, so the next piece brings something new. The best go
// at the end of the dictionary, where a reference to them is shortest.

const (
	gramSize  = 8
	pieceSize = 256
	// maxPieces is the size of the sample, which bounds a Trainer's memory and time.
	maxPieces = 1 << 14
)

// A Trainer makes a dictionary from messages. The same messages give the same
// dictionary. The zero value is ready.
type Trainer struct {
	sample []string
	seen   int // pieces
	random rand.PCG
}

// Add takes a valid message that holds no secret.
func (t *Trainer) Add(m dusk.Message) {
	if !Suits(m) {
		return
	}
	for piece := range slices.Chunk(view.Bytes(m.Wire()), pieceSize) {
		t.seen++
		if len(t.sample) < maxPieces {
			t.sample = append(t.sample, string(piece))
		} else if i := t.random.Uint64() % uint64(t.seen); i < maxPieces {
			t.sample[i] = string(piece) // so each piece is as likely to be in the sample
		}
	}
}

// Train returns a dictionary of up to size bytes, which is at most [MaxContent]. It
// returns nil if no message was of use.
func (t *Trainer) Train(size int) *Dictionary {
	weights := map[uint64]int{}
	for _, piece := range t.sample {
		for _, gram := range gramsOf(piece) {
			weights[gram]++
		}
	}
	var queue []candidate // the best is last
	for _, piece := range t.sample {
		queue = append(queue, candidate{piece, score(piece, weights)})
	}
	slices.SortStableFunc(queue, byScore)

	var chosen []string
	for len(queue) > 0 {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if len(c.piece) > size {
			continue
		}
		// Scores only fall, so one that hasn't is still the best.
		switch now := score(c.piece, weights); {
		case now == 0:
		case now < c.score:
			c.score = now
			i, _ := slices.BinarySearchFunc(queue, c, byScore)
			queue = slices.Insert(queue, i, c)
		default:
			chosen = append(chosen, c.piece)
			size -= len(c.piece)
			for _, gram := range gramsOf(c.piece) {
				delete(weights, gram)
			}
		}
	}
	if len(chosen) == 0 {
		return nil
	}
	slices.Reverse(chosen)
	return New([]byte(strings.Join(chosen, "")))
}

// gramsOf returns each of a piece's grams once.
func gramsOf(piece string) []uint64 {
	grams := make([]uint64, 0, len(piece))
	for rest := view.Bytes(piece); len(rest) >= gramSize; rest = rest[1:] {
		grams = append(grams, binary.BigEndian.Uint64(rest))
	}
	slices.Sort(grams)
	return slices.Compact(grams)
}

func score(piece string, weights map[uint64]int) float64 {
	sum := 0
	for _, gram := range gramsOf(piece) {
		sum += weights[gram]
	}
	return float64(sum) / float64(len(piece))
}

type candidate struct {
	piece string
	score float64 // when it was last worked out
}

func byScore(a, b candidate) int { return cmp.Compare(a.score, b.score) }
