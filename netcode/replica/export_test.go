package replica

// Kept returns the number of entities and of updates that v remembers.
func (v *Viewer) Kept() (pairs, flights int) { return len(v.pairs), len(v.inFlight) }
