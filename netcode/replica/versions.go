package replica

import (
	"slices"

	"github.com/duskmsg/duskmsg/internal/netwire/replication"
)

// How two versions of a schema agree
//
// A mirror that finds another fingerprint in the greeting reports its vocabulary: for each
// kind, how many fields it has and their checksum. If the authority's kinds begin with those
// fields, it sends the mirror just those. If the mirror has kinds or fields that the authority
// lacks, the authority answers with its own vocabulary. The mirror cuts its own down to that
// and reports again, and from then on it is served as an older mirror is. No update counts as
// acknowledged, and no request is sent, until the two agree.

// learn notes how much of each kind a mirror with another schema knows, and reports
// whether the two ends now agree.
func (v *Viewer) learn(r *replication.Report) (agreed bool, err error) {
	layout := v.authority.layout
	if r.Adapts() && slices.ContainsFunc(r.Vocabulary, layout.Lacks) {
		v.mirrorHasMore = v.known == nil // or else this report was overtaken
		return false, nil
	}
	v.mirrorHasMore = false
	if v.known != nil {
		return true, nil
	}
	v.known = new([256]int)
	for _, term := range r.Vocabulary {
		if k := layout.Kind(term.Kind); k != nil && !k.Extends(term) {
			return false, fail(ErrSchema, "peer %d has other fields in kind %s, or more", v.peer, k.Decl.Name)
		}
		v.known[term.Kind] = 1 + term.Fields
	}
	return true, nil
}

// adapt takes the vocabulary of an authority that lacks some of this mirror's kinds or
// fields. No request has been sent yet, so those that wait can still be changed.
func (m *Mirror) adapt(theirs []replication.Term) {
	m.shared = m.layout.Within(theirs)
	var kept []replication.Request
	for _, r := range m.requests {
		if trimmed, ok := m.trim(r); ok {
			kept = append(kept, trimmed)
		}
	}
	m.requests = kept
}

// trim returns r without the fields that the authority lacks, and whether it still asks anything.
func (f *feed) trim(r replication.Request) (trimmed replication.Request, ok bool) {
	if f.shared == nil || r.Verb == replication.Input {
		return r, true
	}
	for _, term := range f.shared {
		if term.Kind == r.Kind.Decl.Number {
			r.Patch = r.Only(2<<term.Fields - 1)
			return r, r.Verb != replication.Change || r.Mask != 0
		}
	}
	return r, false
}
