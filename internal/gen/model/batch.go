package model

import (
	"math"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// namesThatStandAlone returns the names of the messages that no batch may hold.
func namesThatStandAlone(s *schema.Schema) (names []dusk.Name) {
	for name := range math.MaxUint8 + 1 {
		if s.StandsAlone(dusk.Name(name)) {
			names = append(names, dusk.Name(name))
		}
	}
	return names
}
