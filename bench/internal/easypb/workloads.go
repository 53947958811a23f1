// Package easypb is the workloads in protobuf, written by hand with easyproto,
// which has no generator. The strings that it decodes refer to their input.
package easypb

import (
	"errors"

	"github.com/VictoriaMetrics/easyproto"
)

type (
	Move struct {
		ID   int64
		Step int32
	}
	Answers struct{ Race string }
	Login   struct {
		Player, Pass string
		Newplayer    Answers
	}
	Stats struct {
		Ints  [20]int32
		Cash  int64
		Texts [4]string
	}
	Item struct {
		Name        string
		Count, Cost int32
		Units       string
	}
	Inventory struct{ Items []Item }
)

// The numbers of the fields of Stats.
const (
	firstInt  = 1
	cashField = 21
	firstText = 22
	lastText  = 25
)

var errType = errors.New("a field has the wrong wire type")

// marshaler is reused, as the benchmark encodes one message at a time.
var marshaler easyproto.Marshaler

func newMessage() *easyproto.MessageMarshaler {
	marshaler.Reset()
	return marshaler.MessageMarshaler()
}

func (x *Move) Append(b []byte) ([]byte, error) {
	m := newMessage()
	m.AppendInt64(1, x.ID)
	m.AppendInt32(2, x.Step)
	return marshaler.Marshal(b), nil
}

func (x *Login) Append(b []byte) ([]byte, error) {
	m := newMessage()
	m.AppendString(1, x.Player)
	m.AppendString(2, x.Pass)
	m.AppendMessage(3).AppendString(1, x.Newplayer.Race)
	return marshaler.Marshal(b), nil
}

func (x *Stats) Append(b []byte) ([]byte, error) {
	m := newMessage()
	for i, v := range &x.Ints {
		m.AppendInt32(uint32(firstInt+i), v)
	}
	m.AppendInt64(cashField, x.Cash)
	for i, text := range &x.Texts {
		m.AppendString(uint32(firstText+i), text)
	}
	return marshaler.Marshal(b), nil
}

func (x *Inventory) Append(b []byte) ([]byte, error) {
	m := newMessage()
	for i := range x.Items {
		item := &x.Items[i]
		fields := m.AppendMessage(1)
		fields.AppendString(1, item.Name)
		fields.AppendInt32(2, item.Count)
		fields.AppendInt32(3, item.Cost)
		fields.AppendString(4, item.Units)
	}
	return marshaler.Marshal(b), nil
}

func (x *Move) Unmarshal(b []byte) (err error) {
	*x = Move{}
	var f easyproto.FieldContext
	for len(b) > 0 {
		if b, err = f.NextField(b); err != nil {
			return err
		}
		ok := true
		switch f.FieldNum {
		case 1:
			x.ID, ok = f.Int64()
		case 2:
			x.Step, ok = f.Int32()
		}
		if !ok {
			return errType
		}
	}
	return nil
}

func (x *Answers) Unmarshal(b []byte) (err error) {
	*x = Answers{}
	var f easyproto.FieldContext
	for len(b) > 0 {
		if b, err = f.NextField(b); err != nil {
			return err
		}
		ok := true
		if f.FieldNum == 1 {
			x.Race, ok = f.String()
		}
		if !ok {
			return errType
		}
	}
	return nil
}

func (x *Login) Unmarshal(b []byte) (err error) {
	*x = Login{}
	var f easyproto.FieldContext
	for len(b) > 0 {
		if b, err = f.NextField(b); err != nil {
			return err
		}
		ok := true
		switch f.FieldNum {
		case 1:
			x.Player, ok = f.String()
		case 2:
			x.Pass, ok = f.String()
		case 3:
			var nested []byte
			nested, ok = f.MessageData()
			if err := x.Newplayer.Unmarshal(nested); err != nil {
				return err
			}
		}
		if !ok {
			return errType
		}
	}
	return nil
}

func (x *Stats) Unmarshal(b []byte) (err error) {
	*x = Stats{}
	var f easyproto.FieldContext
	for len(b) > 0 {
		if b, err = f.NextField(b); err != nil {
			return err
		}
		ok := true
		switch n := f.FieldNum; {
		case firstInt <= n && n < cashField:
			x.Ints[n-firstInt], ok = f.Int32()
		case n == cashField:
			x.Cash, ok = f.Int64()
		case firstText <= n && n <= lastText:
			x.Texts[n-firstText], ok = f.String()
		}
		if !ok {
			return errType
		}
	}
	return nil
}

func (x *Item) Unmarshal(b []byte) (err error) {
	*x = Item{}
	var f easyproto.FieldContext
	for len(b) > 0 {
		if b, err = f.NextField(b); err != nil {
			return err
		}
		ok := true
		switch f.FieldNum {
		case 1:
			x.Name, ok = f.String()
		case 2:
			x.Count, ok = f.Int32()
		case 3:
			x.Cost, ok = f.Int32()
		case 4:
			x.Units, ok = f.String()
		}
		if !ok {
			return errType
		}
	}
	return nil
}

func (x *Inventory) Unmarshal(b []byte) (err error) {
	x.Items = x.Items[:0]
	var f easyproto.FieldContext
	for len(b) > 0 {
		if b, err = f.NextField(b); err != nil {
			return err
		}
		ok := true
		if f.FieldNum == 1 {
			var nested []byte
			nested, ok = f.MessageData()
			x.Items = append(x.Items, Item{})
			if err := x.Items[len(x.Items)-1].Unmarshal(nested); err != nil {
				return err
			}
		}
		if !ok {
			return errType
		}
	}
	return nil
}
