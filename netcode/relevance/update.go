package relevance

import "slices"

// A Change says that an entity entered or left a viewer's sight.
type Change[V, E comparable] struct {
	Viewer  V
	Entity  E
	Entered bool // if not, it left
}

// Update brings sight up to date with the calls made since the last Update, and
// returns what changed. The slice is good until the next Update.
func (x *Index[V, E]) Update() []Change[V, E] {
	clear(x.changes)
	x.changes = x.changes[:0]
	for _, e := range x.entities.dirty {
		n := &x.entities.nodes[e]
		n.pins = slices.DeleteFunc(n.pins, func(v int32) bool { return x.viewers.nodes[v].removed() })
	}
	// Removals go first, so that a key that was used again leaves before it enters.
	for _, e := range x.entities.dirty {
		if x.entities.nodes[e].removed() {
			x.refresh(&x.entities.grid, &x.viewers.grid, e)
		}
	}
	for _, e := range x.entities.dirty {
		x.refresh(&x.entities.grid, &x.viewers.grid, e)
	}
	for _, v := range x.viewers.dirty {
		x.refresh(&x.viewers.grid, &x.entities.grid, v)
	}
	x.entities.endUpdate()
	x.viewers.endUpdate()
	return x.changes
}

// refresh brings the links of node i in own up to date. Distance is the same
// from either end, so one routine serves entities and viewers.
//
// It marks the peers that the node is linked to, and drops the links that no longer
// hold. Then it searches the nine cells around the node, and links each peer in range
// that has no mark.
func (x *Index[V, E]) refresh(own, other *grid, i int32) {
	n := &own.nodes[i]
	shape := x.options.Shape
	reach := x.options.Range
	pair := func(peer int32) (v, e int32) {
		if own == &x.viewers.grid {
			return i, peer
		}
		return peer, i
	}

	// A peer that is dropped below is out of range or hidden, so it can stay marked.
	x.searches++
	for _, l := range n.links { // in a loop this short, the cache misses overlap
		other.nodes[l.peer].mark = x.searches
	}
	for at := len(n.links) - 1; at >= 0; at-- {
		l := n.links[at]
		peer := &other.nodes[l.peer]
		v, e := pair(l.peer)
		if !n.removed() && !peer.removed() &&
			(shape.within(n.at, peer.at, reach+x.options.Margin) && x.allowed(v, e) || x.pinned(v, e)) {
			continue
		}
		own.drop(i, int32(at), other)
		other.drop(l.peer, l.back, own)
		x.unpin(v, e)
		if !x.viewers.nodes[v].removed() {
			x.changes = append(x.changes, Change[V, E]{x.viewers.keys[v], x.entities.keys[e], false})
		}
	}
	if n.removed() {
		return
	}

	meet := func(j int32, pinned bool) {
		peer := &other.nodes[j]
		if v, e := pair(j); peer.mark != x.searches && (pinned || x.allowed(v, e)) {
			peer.mark = x.searches
			n.links = append(n.links, link{j, int32(len(peer.links))})
			peer.links = append(peer.links, link{i, int32(len(n.links) - 1)})
			x.changes = append(x.changes, Change[V, E]{x.viewers.keys[v], x.entities.keys[e], true})
		}
	}
	for _, v := range n.pins {
		meet(v, true)
	}
	for _, o := range other.occupants(everywhereCell) {
		meet(o.node, false)
	}
	switch centre := n.cell.key; centre {
	case nowhereCell:
	case everywhereCell:
		for j := range other.nodes {
			if !other.nodes[j].removed() {
				meet(int32(j), false)
			}
		}
	default:
		for k := range int32(9) {
			for _, o := range other.occupants(cellKey{centre.x + k%3 - 1, centre.y + k/3 - 1, centre.layer}) {
				if shape.covers(o.x-n.at.X, o.y-n.at.Y, reach) {
					meet(o.node, false)
				}
			}
		}
	}
}

func (x *Index[V, E]) allowed(v, e int32) bool {
	return x.options.Filter == nil || x.options.Filter(x.viewers.keys[v], x.entities.keys[e])
}
