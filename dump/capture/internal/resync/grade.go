package resync

import (
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A Grade says how unlikely it is that a message parsed by chance.
type Grade uint8

// The grades, from the weakest evidence to the strongest.
const (
	AllZeros    Grade = iota // which fill maps, and make an empty list
	CustomType               // which nearly any bytes make
	UnknownName              // the schema lacks its name
	WrongType                // the schema has another container for it, or for a field
	WeakFit                  // an empty list that fits the schema, or a message of netcode
	Fit
)

const zeros = "\x00\x00\x00\x00" // an empty list named 0

// GradeOf grades m against a schema, which may be nil.
func GradeOf(m dusk.Message, s *schema.Schema, from schema.Direction) Grade {
	if m.Wire() == zeros {
		return AllZeros
	}
	known, unknown := 0, 0
	for place := range scoped.Walk(s.Scope(from), m) {
		_, t := place.Fit()
		top := place.Depth == 0
		switch {
		case t != nil:
			known++
		case !top && place.Want() == nil:
			unknown++
		case top && s != nil && m.Name() >= netwire.First && m.Type() < scan.FirstCustom:
			return WeakFit // no schema need declare it
		case scan.IsCustom(byte(m.Type())):
			return CustomType
		case top && (s == nil || s.Message(m.Name(), schema.Either) == nil):
			return UnknownName
		default:
			return WrongType
		}
	}
	switch {
	case m.Type() != dusk.TypeList || known > 1:
		return Fit
	case unknown > 0:
		return WrongType
	}
	return WeakFit
}

// weightOf counts a list as the plain values in it. Else a place inside it, where
// each of those passes for a message, would look better than its start.
func weightOf(m dusk.Message) (weight int) {
	for _, field := range m.Walk() {
		if t := field.Type(); t != dusk.TypeList && !t.IsCustom() {
			weight++
		}
	}
	return max(weight, 1)
}
