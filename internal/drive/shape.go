package drive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/netwire/scoped"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

// A message's shape is the set of its slots: which names it has, in which containers and
// inside which lists. Values don't count, nor the order of fields, nor how often one repeats.

// A slot is a name and a container, inside another slot.
type slot struct {
	outer     *sighting // nil for the message itself
	name      dusk.Name
	container dusk.Type
	entity    bool
}

// A sighting says which of two messages have a slot.
type sighting struct {
	slot
	symbol   string
	recorded bool
	live     bool
}

// difference says how the shapes of two replies differ, or returns "". It names no value.
func difference(s *schema.Schema, recorded, live dusk.Message) string {
	if recorded.Name() != live.Name() {
		return fmt.Sprintf("the capture has %s, and the server sent %s", describe(s, recorded), describe(s, live))
	}
	bySlot := map[slot]*sighting{}
	var inOrder []*sighting
	mark := func(m dusk.Message, isLive bool) {
		path := []*sighting{nil}
		for place := range scoped.Walk(s.Scope(schema.FromServer), m) {
			key := slotOf(path[place.Depth], place.Message)
			found := bySlot[key]
			if found == nil {
				found = &sighting{slot: key}
				found.symbol, _ = place.Fit()
				bySlot[key] = found
				inOrder = append(inOrder, found)
			}
			found.live = found.live || isLive
			found.recorded = found.recorded || !isLive
			path = append(path[:place.Depth+1], found)
		}
	}
	mark(recorded, false)
	mark(live, true)

	first := slices.IndexFunc(inOrder, func(x *sighting) bool { return x.recorded != x.live })
	if first < 0 {
		return ""
	}
	odd := inOrder[first]
	if odd.live {
		return fmt.Sprintf("the server sent %v, which the capture lacks", odd)
	}
	for _, other := range inOrder[first:] {
		if !other.recorded && other.outer == odd.outer && other.name == odd.name {
			return fmt.Sprintf("the capture has %v, and the server sent it as %s", odd, other.containerText())
		}
	}
	return fmt.Sprintf("the capture has %v, which the server left out", odd)
}

func slotOf(outer *sighting, m dusk.Message) slot {
	_, entity := m.EntityID()
	return slot{outer: outer, name: m.Name(), container: m.Type(), entity: entity}
}

// describe gives a reply's name and container.
func describe(s *schema.Schema, m dusk.Message) string {
	top := sighting{slot: slotOf(nil, m)}
	top.symbol, _ = scoped.Enter(s.Scope(schema.FromServer), m).Fit()
	return top.String()
}

func (s slot) containerText() string {
	if s.entity && s.container != dusk.TypeEntityUpdate {
		return "entity " + s.container.String()
	}
	return s.container.String()
}

// String gives the slot's path and container: "MSG_INFO_PLAYER/32 (int)".
func (s *sighting) String() string {
	var names []string
	for at := s; at != nil; at = at.outer {
		names = append(names, cmp.Or(at.symbol, fmt.Sprint(uint8(at.name))))
	}
	slices.Reverse(names)
	return fmt.Sprintf("%s (%s)", strings.Join(names, "/"), s.containerText())
}
