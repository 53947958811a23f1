package relevance

import "math"

// A grid holds either the entities or the viewers, sorted into square cells so
// wide that whatever is in range of a point lies in the nine around it. Only
// occupied cells exist.
type grid struct {
	width float64
	cells map[cellKey]*cell
	nodes []node
	free  []int32 // indexes of nodes that can be used again
	dirty []int32 // nodes for the next Update to look at
}

type cellKey struct {
	x, y  int32
	layer int
}

// These cells lie beyond the neighbours of any cell that a coordinate maps to.
var (
	everywhereCell = cellKey{x: math.MaxInt32}
	nowhereCell    = cellKey{x: math.MinInt32}
)

type cell struct {
	key       cellKey
	occupants []occupant
}

// An occupant repeats its node's position, so that a search reads one array.
type occupant struct {
	x, y float64
	node int32
}

// A node is an entity or a viewer.
type node struct {
	at    Point
	cell  *cell  // nil once the node is removed
	mark  uint64 // the last search that found this node linked already
	links []link
	pins  []int32 // of an entity: the viewers who see it whatever happens
	slot  int32   // index in cell.occupants
	dirty bool
}

// A link is one end of a line of sight. The other is peer's links[back].
type link struct{ peer, back int32 }

func newGrid(reach float64) grid {
	width := reach * 1.001 // rounding must not put points in range two cells apart
	if reach == 0 {
		width = 1
	}
	return grid{width: width, cells: map[cellKey]*cell{}}
}

func (n *node) removed() bool { return n.cell == nil }

func (g *grid) keyOf(p Point) cellKey {
	switch {
	case p.everywhere:
		return everywhereCell
	case !p.located():
		return nowhereCell
	}
	const edge = 1 << 30
	column := func(v float64) int32 { return int32(max(-edge, min(edge, math.Floor(v/g.width)))) }
	return cellKey{column(p.X), column(p.Y), p.Layer}
}

// add returns the index of a new node at p.
func (g *grid) add(p Point) int32 {
	i := int32(len(g.nodes))
	if last := len(g.free) - 1; last >= 0 {
		i = g.free[last]
		g.free = g.free[:last]
	} else {
		g.nodes = append(g.nodes, node{})
	}
	g.enter(i, p)
	return i
}

func (g *grid) move(i int32, p Point) {
	n := &g.nodes[i]
	switch {
	case n.at == p:
	case n.cell.key == g.keyOf(p):
		n.at = p
		n.cell.occupants[n.slot] = occupant{p.X, p.Y, i}
		g.touch(i)
	default:
		g.leave(i)
		g.enter(i, p)
	}
}

func (g *grid) enter(i int32, p Point) {
	key := g.keyOf(p)
	c := g.cells[key]
	if c == nil {
		c = &cell{key: key}
		g.cells[key] = c
	}
	n := &g.nodes[i]
	n.at = p
	n.cell = c
	n.slot = int32(len(c.occupants))
	c.occupants = append(c.occupants, occupant{p.X, p.Y, i})
	g.touch(i)
}

func (g *grid) leave(i int32) {
	n := &g.nodes[i]
	c := n.cell
	last := len(n.cell.occupants) - 1
	moved := c.occupants[last]
	c.occupants[n.slot] = moved
	g.nodes[moved.node].slot = n.slot
	c.occupants = c.occupants[:last]
	n.cell = nil
	if last == 0 {
		delete(g.cells, c.key)
	}
	g.touch(i)
}

func (g *grid) touch(i int32) {
	if n := &g.nodes[i]; !n.dirty {
		n.dirty = true
		g.dirty = append(g.dirty, i)
	}
}

func (g *grid) occupants(key cellKey) []occupant {
	if c := g.cells[key]; c != nil {
		return c.occupants
	}
	return nil
}

// drop takes one end of a line of sight from node i, whose peers are in other.
func (g *grid) drop(i, at int32, other *grid) {
	n := &g.nodes[i]
	last := int32(len(n.links) - 1)
	if moved := n.links[last]; at != last {
		n.links[at] = moved
		other.nodes[moved.peer].links[moved.back].back = at
	}
	n.links = n.links[:last]
}

// A keyedGrid is a grid whose nodes have keys.
type keyedGrid[K comparable] struct {
	grid
	index map[K]int32
	keys  []K // by node
}

func newKeyedGrid[K comparable](reach float64) keyedGrid[K] {
	return keyedGrid[K]{grid: newGrid(reach), index: map[K]int32{}}
}

func (g *keyedGrid[K]) place(key K, p Point) {
	if i, ok := g.index[key]; ok {
		g.move(i, p)
		return
	}
	i := g.add(p)
	if int(i) == len(g.keys) {
		g.keys = append(g.keys, key)
	}
	g.index[key] = i
	g.keys[i] = key
}

// remove forgets key at once. Its node lasts until endUpdate, to be unlinked.
func (g *keyedGrid[K]) remove(key K) {
	if i, ok := g.index[key]; ok {
		delete(g.index, key)
		g.leave(i)
	}
}

func (g *keyedGrid[K]) recheck(key K) {
	if i, ok := g.index[key]; ok {
		g.touch(i)
	}
}

// endUpdate ends an Update, and frees the nodes that were removed before it.
func (g *keyedGrid[K]) endUpdate() {
	var none K
	for _, i := range g.dirty {
		g.nodes[i].dirty = false
		if g.nodes[i].removed() {
			g.nodes[i], g.keys[i] = node{}, none
			g.free = append(g.free, i)
		}
	}
	g.dirty = g.dirty[:0]
}
