// Package tally sums up a capture: where its bytes go by message, field, kind or
// connection and over time, and what became of each connection.
package tally

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/duskmsg/duskmsg/protocol/schema"
)

// These limits keep memory flat on an endless stream.
const (
	maxRows  = 10_000  // beyond them, new names share one row
	maxCells = 1 << 20 // rows times intervals; beyond them, the intervals double
)

// A By says what the rows of a Tally are.
type By string

// The ways to count. Each is also its column's heading, and its key in JSON.
const (
	ByMessage By = "message"
	ByField   By = "field"
	ByKind    By = "kind"
	ByConn    By = "conn"
)

// A Tally counts bits by name and direction, and perhaps by time.
type Tally struct {
	By    By
	Every time.Duration // the length of an interval, or 0 for none. It may grow.

	rows      map[key]*row
	start     time.Time // of the first interval
	intervals int
}

// A key names a row.
type key struct {
	name   string
	conn   int            // in place of a name
	client netip.AddrPort // of the connection, since each file numbers them from 1
	from   schema.Direction
}

type row struct {
	key
	player      string // of the connection
	count, bits int64
	series      []int64 // the bits in each interval, up to the last that has any
}

// add counts one thing of so many bits, and returns its row.
func (t *Tally) add(k key, bits int64, at time.Time) *row {
	r := t.rows[k]
	if r == nil && len(t.rows) >= maxRows {
		k = key{name: "(all others)"}
		r = t.rows[k]
	}
	if r == nil {
		if t.rows == nil {
			t.rows = map[key]*row{}
			t.start = at
		}
		r = &row{key: k}
		t.rows[k] = r
	}
	r.count++
	r.bits += bits
	if t.Every > 0 {
		i := t.intervalOf(at)
		r.series = lengthened(r.series, i+1)
		r.series[i] += bits
	}
	return r
}

// intervalOf returns the index of a time's interval, having made room for it.
func (t *Tally) intervalOf(at time.Time) int {
	elapsed := max(at.Sub(t.start), 0)
	for max(int64(elapsed/t.Every), int64(t.intervals-1)) >= int64(maxCells/len(t.rows)) {
		t.Every *= 2
		t.intervals = (t.intervals + 1) / 2
		for _, r := range t.rows {
			r.series = merged(r.series, 2)
		}
	}
	i := int(elapsed / t.Every)
	t.intervals = max(t.intervals, i+1)
	return i
}

func lengthened(series []int64, length int) []int64 {
	return append(series, make([]int64, max(length-len(series), 0))...)
}

// merged returns the sums of each n neighbours.
func merged(series []int64, n int) []int64 {
	sums := make([]int64, (len(series)+n-1)/n)
	for i, v := range series {
		sums[i/n] += v
	}
	return sums
}

// IsEmpty reports whether nothing has been counted.
func (t *Tally) IsEmpty() bool { return len(t.rows) == 0 }

// sorted returns the rows, those with the most bits first, and their sum.
func (t *Tally) sorted() (rows []*row, total *row) {
	total = &row{series: make([]int64, t.intervals)}
	for _, r := range t.rows {
		rows = append(rows, r)
		total.count += r.count
		total.bits += r.bits
		for i, bits := range r.series {
			total.series[i] += bits
		}
	}
	slices.SortFunc(rows, func(a, b *row) int {
		return cmp.Or(cmp.Compare(b.bits, a.bits), cmp.Compare(a.name, b.name), cmp.Compare(a.conn, b.conn),
			a.client.Compare(b.client), cmp.Compare(a.from, b.from))
	})
	return rows, total
}
