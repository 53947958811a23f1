package schema

import "slices"

// HoldsSecret reports whether f is marked secret, or anything that it may hold is.
func (f *Field) HoldsSecret() bool { return f.Secret || f.Type.holdsSecret(map[*List]bool{}) }

// holdsSecret reports whether a field inside t is marked secret. It looks into each
// list once, since a list may hold itself. For a packed type, visited may be nil.
func (t *Type) holdsSecret(visited map[*List]bool) bool {
	var inside []*Field
	switch element := t.innermost(); {
	case element.Packed != nil:
		inside = element.Packed.Fields
	case element.List != nil && !visited[element.List]:
		visited[element.List] = true
		inside = element.List.Fields
	}
	return slices.ContainsFunc(inside, func(f *Field) bool { return f.Secret || f.Type.holdsSecret(visited) })
}
