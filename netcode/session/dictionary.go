package session

import (
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
)

// Dictionary returns the dictionary that both ends have, or nil if they go without.
func (s *Session) Dictionary() *dictionary.Dictionary { return s.peer.Load().dictionary }

// addDictionary offers d, unless that is nil.
func (o *offer) addDictionary(d *dictionary.Dictionary) {
	o.dictionary = d
	if d != nil && !slices.Contains(o.features, Compression) {
		o.features = append(o.features, Compression)
	}
}

// agreeOnDictionary returns this end's dictionary if the peer's MSG_AUTH names it, and
// compression is among the agreed features.
func (o *offer) agreeOnDictionary(auth dusk.Message, features []string) *dictionary.Dictionary {
	theirs, _ := auth.Get(netwire.FieldAuthDictionary).Text()
	if o.dictionary == nil || theirs != o.dictionary.ID() || !slices.Contains(features, Compression) {
		return nil
	}
	return o.dictionary
}

// nameDictionary adds d's hash to the fields of a MSG_AUTH, unless d is nil.
func nameDictionary(fields []dusk.Message, d *dictionary.Dictionary) []dusk.Message {
	if d == nil {
		return fields
	}
	return append(fields, dusk.String(netwire.FieldAuthDictionary, d.ID()))
}
