package schema

import "slices"

// HoldsSecret reports whether f is marked secret, or anything that it may hold is.
func (f *Field) HoldsSecret() bool { return f.holdsSecret(map[*List]bool{}) }

// holdsSecret looks into each list once, since a list may hold itself.
func (f *Field) holdsSecret(visited map[*List]bool) bool {
	if f.Secret {
		return true
	}
	t := f.Type
	for t.Elem != nil {
		t = t.Elem
	}
	var inside []*Field
	switch {
	case t.Packed != nil:
		inside = t.Packed.Fields
	case t.List != nil && !visited[t.List]:
		visited[t.List] = true
		inside = t.List.Fields
	}
	return slices.ContainsFunc(inside, func(inner *Field) bool { return inner.holdsSecret(visited) })
}
