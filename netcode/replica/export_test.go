package replica

// Kept returns the number of entities and of updates that v remembers.
func (v *Viewer) Kept() (pairs, updates int) { return len(v.pairs), len(v.inFlight) }
