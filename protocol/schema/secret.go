package schema

import "slices"

// HoldsSecret reports whether f is marked secret, or anything that it may hold is.
func (f *Field) HoldsSecret() bool { return f.holdsSecret(map[*List]bool{}) }

// holdsSecret looks into each list once, since a list may hold itself.
func (f *Field) holdsSecret(visited map[*List]bool) bool {
	switch t := f.Type.innermost(); {
	case f.Secret:
		return true
	case t.Packed != nil:
		return t.Packed.extent.secret
	case t.Kind == KindMessages:
		return slices.ContainsFunc(*t.members, func(m *Field) bool { return m.holdsSecret(visited) })
	case t.List != nil && !visited[t.List]:
		visited[t.List] = true
		return slices.ContainsFunc(t.List.Fields, func(inner *Field) bool { return inner.holdsSecret(visited) })
	}
	return false
}
