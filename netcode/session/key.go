package session

// A Key is a place for a value of the game's own on every session:
//
//	var profile session.Key[*Profile]
//
//	profile.Set(s, loaded)
//	gold := profile.Get(s).Gold
//
// Each Key variable is a place of its own, so don't copy one. A value lasts as long
// as its session, through resumes and into the leave handlers.
type Key[T any] struct {
	_ byte // so that no two Keys have the same address
}

// Set gives the session a value. Like Get, it is safe to call from any goroutine.
func (k *Key[T]) Set(s *Session, value T) { s.data.Store(k, value) }

// Get returns the session's value, or the zero T if it has none.
func (k *Key[T]) Get(s *Session) T {
	stored, _ := s.data.Load(k)
	value, _ := stored.(T)
	return value
}
