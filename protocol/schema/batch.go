package schema

import (
	"errors"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/dusk/wire"
	"github.com/duskmsg/duskmsg/internal/codec/scan"
	"github.com/duskmsg/duskmsg/internal/netwire"
)

// A batch is a message of the type "messages": a list whose fields are top-level
// messages again. Each is held to all that it would be on its own.

// lastSessionName is the last of DuskZ's names that a session takes.
const lastSessionName = 3

// StandsAlone reports whether a message of this name is kept out of batches. Netcode
// acts on these by itself, and a call has an outcome of its own.
func (s *Schema) StandsAlone(name dusk.Name) bool {
	m := s.byName[name][0]
	if m == nil {
		m = s.byName[name][1]
	}
	if name >= netwire.First {
		return s.hasSession || m == nil
	}
	return s.hasSession && name <= lastSessionName || m != nil && m.Call != nil
}

// findBatchMembers tells each batch which messages it may hold, at any depth.
func (s *Schema) findBatchMembers() {
	for _, batch := range s.Messages {
		if batch.Type.Kind != KindMessages {
			continue
		}
		members := slices.DeleteFunc(slices.Clone(s.Messages), func(m *Field) bool {
			opposed := m.From != Either && batch.From != Either && m.From != batch.From
			return opposed || m.Type.Kind == KindMessages || s.StandsAlone(m.Number)
		})
		batch.Type.members = &members
	}
}

// validateMessage checks m against its declaration.
func (s *Schema) validateMessage(m dusk.Message, decl *Field, from Direction) ([]dusk.Path, error) {
	_, entity := m.EntityID()
	if decl.Type.Kind != KindMessages || !decl.Type.fits(m.Type(), entity) {
		return validate(m, decl.Type)
	}
	if from == Either {
		from = decl.From
	}
	var unknown []dusk.Path
	offset := int64(scan.ListHead)
	count := 0
	for member := range m.Fields() {
		inside, err := s.validateMember(member, from)
		if e, ok := errors.AsType[*dusk.Error](err); ok {
			return nil, &dusk.Error{Offset: offset + max(e.Offset, 0), Path: append(dusk.Path{m.Name()}, e.Path...), Err: e.Err, Detail: e.Detail}
		}
		for _, path := range inside[:min(len(inside), maxUnknown-len(unknown))] {
			unknown = append(unknown, append(dusk.Path{m.Name()}, path...))
		}
		offset += int64(len(member.Wire()))
		count++
	}
	if !decl.Type.allowsLength(count) {
		tooLong, _ := errors.AsType[*dusk.Error](wire.CheckLen(m.Name(), count, decl.Type.MaxLen))
		tooLong.Offset = 0
		return nil, tooLong
	}
	return unknown, nil
}

func (s *Schema) validateMember(m dusk.Message, from Direction) ([]dusk.Path, error) {
	if s.StandsAlone(m.Name()) {
		return nil, &dusk.Error{Path: dusk.Path{m.Name()}, Err: dusk.ErrType, Detail: "a call, or a message of netcode, can't be inside another"}
	}
	return s.Validate(m, from)
}
