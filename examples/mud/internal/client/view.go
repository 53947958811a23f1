package client

import (
	"fmt"
	"slices"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/protocol"
)

// chatKept is how many lines a View remembers.
const chatKept = 200

// A View is all that a player knows: the sum of the messages so far. The zero View
// is ready. Its text has been through [dialect.Visible], and is safe to print.
type View struct {
	Map      dusk.TileMap // X and Y are its centre, where the player stands
	Entities map[int64]*Entity

	Figures   dialect.Figures
	Inventory []dusk.Item
	Equipment map[protocol.WearSlot]string
	Shop      []dusk.Item // nil unless the player stands in one
	Actions   []string    // which of sleep, wake and flee are possible
	Opponent  string      // empty unless the player is in a fight

	Chat  []string // the latest lines, oldest first
	Heard int      // how many lines there have ever been
}

// An Entity is something in view.
type Entity struct {
	dusk.Entity
	Flags     protocol.EntityFlag // a sum of ENTITY_FLAG_ values
	HP, MaxHP int32               // zero until it has been seen in a fight
}

// Tile returns the ground at a place in the world, which is void if it is out of view.
func (v *View) Tile(x, y int) art.Tile {
	m := v.Map
	column, row := x-int(m.X-m.Width/2), y-int(m.Y-m.Height/2)
	if m.Layers == 0 || column < 0 || column >= int(m.Width) || row < 0 || row >= int(m.Height) {
		return art.TileOf(0)
	}
	return art.TileOf(m.Tiles[row*int(m.Width)+column])
}

// Apply brings the view up to date with one message, and skips one that it doesn't know.
func (v *View) Apply(m dusk.Message) (err error) {
	id, _ := m.EntityID()
	switch m.Name() {
	case dialect.MSG_ATOMIC:
		for part := range m.Fields() {
			if err := v.Apply(part); err != nil {
				return err
			}
		}
	case protocol.MSG_UPDATE_MAP:
		v.Map, err = m.AppendMap(v.Map.Tiles[:0])
	case protocol.MSG_ADD_ENTITY:
		err = v.add(m)
	case protocol.MSG_REMOVE_ENTITY:
		delete(v.Entities, id)
	case protocol.MSG_MOVE:
		err = v.move(id, m)
	case protocol.MSG_UPDATE_ENTITY:
		if e := v.Entities[id]; e != nil {
			e.Flags, err = dusk.Or(m.Get(protocol.FIELD_ENTITY_FLAGS), e.Flags)
		}
	case protocol.MSG_INFO_PLAYER:
		err = dusk.Merge(m, &v.Figures) // only changed fields are sent
	case protocol.MSG_INVENTORY:
		v.Inventory, err = items(m)
	case protocol.MSG_UPDATE_MERCHANT:
		v.Shop, err = items(m)
	case protocol.MSG_EXIT_MERCHANT:
		v.Shop = nil
	case protocol.MSG_EQUIPMENT:
		err = v.equip(m)
	case protocol.MSG_UPDATE_ACTIONS:
		err = v.allow(m)
	case protocol.MSG_BATTLE_START:
		v.Opponent, err = text(m.Get(protocol.FIELD_BATTLE_OPPONENT))
	case protocol.MSG_BATTLE_UPDATE:
		err = v.strike(m)
	case protocol.MSG_CHAT, protocol.MSG_BATTLE_CHAT:
		err = v.hear(m)
	default:
		err = m.Err()
	}
	if err != nil {
		return fmt.Errorf("message %d from the server: %w", m.Name(), err)
	}
	return nil
}

// ChatSince returns the lines that came after Heard had this value, as far as they are kept.
func (v *View) ChatSince(heard int) []string {
	return v.Chat[max(len(v.Chat)-(v.Heard-heard), 0):]
}

func (v *View) add(m dusk.Message) error {
	e, err := m.EntityUpdate()
	if err != nil {
		return err
	}
	if v.Entities == nil {
		v.Entities = make(map[int64]*Entity)
	}
	e.Name = dialect.Visible(e.Name)
	v.Entities[e.ID] = &Entity{Entity: e}
	return nil
}

func (v *View) move(id int64, m dusk.Message) error {
	letter, err := m.Byte()
	if e := v.Entities[id]; e != nil {
		dx, dy := dialect.Heading(byte(letter))
		e.X += int16(dx)
		e.Y += int16(dy)
	}
	return err
}

func (v *View) equip(m dusk.Message) (err error) {
	v.Equipment = make(map[protocol.WearSlot]string)
	for slot := range m.Fields() {
		if v.Equipment[protocol.WearSlot(slot.Name())], err = text(slot); err != nil {
			return err
		}
	}
	return nil
}

func (v *View) allow(m dusk.Message) (err error) {
	v.Actions, err = m.Strings()
	for i, action := range v.Actions {
		v.Actions[i] = dialect.Visible(action)
	}
	if !slices.Contains(v.Actions, "flee") {
		v.Opponent = ""
	}
	return err
}

func (v *View) strike(m dusk.Message) error {
	var blow protocol.MsgBattleUpdate
	if err := blow.UnmarshalDusk(m); err != nil {
		return err
	}
	if e := v.Entities[blow.Target]; e != nil {
		e.HP, e.MaxHP = blow.HP, blow.Maxhp
	}
	return nil
}

func (v *View) hear(m dusk.Message) error {
	line, err := text(m)
	if err == nil {
		v.Chat = append(v.Chat[max(len(v.Chat)+1-chatKept, 0):], line)
		v.Heard++
	}
	return err
}

func text(m dusk.Message) (string, error) {
	s, err := m.Text()
	return dialect.Visible(s), err
}

func items(m dusk.Message) ([]dusk.Item, error) {
	list, err := m.AppendTransaction([]dusk.Item{})
	for i, item := range list {
		list[i].Name, list[i].Units = dialect.Visible(item.Name), dialect.Visible(item.Units)
	}
	return list, err
}
