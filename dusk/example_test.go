package dusk_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
)

// An application names its own messages and fields.
const (
	MSG_CHAT   dusk.Name = 7
	MSG_MOVE   dusk.Name = 11
	MSG_PLAYER dusk.Name = 15

	FIELD_HP    dusk.Name = 0
	FIELD_MP    dusk.Name = 2
	FIELD_TITLE dusk.Name = 23
)

func Example() {
	var conn bytes.Buffer // or a net.Conn

	err := dusk.NewWriter(&conn).Write(
		dusk.String(MSG_CHAT, "hello"),
		dusk.List(MSG_PLAYER, dusk.Int(FIELD_HP, 80)),
		dusk.Byte(MSG_MOVE, 'n').For(195))
	if err != nil {
		log.Fatal(err)
	}

	line, hp := "", 100
	for m, err := range dusk.NewReader(&conn).All() {
		switch m.Name() {
		case MSG_CHAT:
			line, err = m.Text()
		case MSG_PLAYER:
			hp, err = dusk.Or(m.Get(FIELD_HP), hp)
		} // any other message is skipped
		if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(line, hp)
	// Output: hello 80
}

func ExampleMessage_Get() {
	player := dusk.List(MSG_PLAYER, dusk.Int(FIELD_HP, 80))

	_, err := player.Get(FIELD_HP).Text()
	fmt.Println(err)
	_, err = player.Get(FIELD_TITLE).Text()
	fmt.Println(errors.Is(err, dusk.ErrMissing))
	// Output:
	// dusk: in 15/0: wrong type: want string, found int
	// true
}

func ExampleMessage_Index() {
	player := dusk.List(MSG_PLAYER, dusk.Int(FIELD_HP, 80), dusk.Int(FIELD_MP, 5))

	index := player.Index()
	fmt.Println(index.Get(FIELD_MP).Int())
	// Output: 5 <nil>
}

func ExampleMessage_Walk() {
	m := dusk.List(1, dusk.List(2, dusk.Notify(3)), dusk.Int(4, 0))
	for depth, field := range m.Walk() {
		fmt.Println(depth, field.Name(), field.Type())
	}
	// Output:
	// 0 1 list
	// 1 2 list
	// 2 3 notify
	// 1 4 int
}

func ExampleDiff() {
	before := dusk.List(MSG_PLAYER, dusk.Int(FIELD_HP, 80), dusk.Int(FIELD_MP, 5))
	after := before.With(dusk.Int(FIELD_HP, 72), dusk.String(FIELD_TITLE, "the Bold"))
	fmt.Println(dusk.Diff(before, after))
	// Output: 15 list{0 int, 23 string(8)}
}

func ExampleBuilder() {
	var conn bytes.Buffer
	w := dusk.NewWriter(&conn)

	var b dusk.Builder
	for hp := range int32(2) {
		b.Reset()
		b.List(MSG_PLAYER).Int(FIELD_HP, hp).End()
		b.Byte(MSG_MOVE, 'n').For(195)
		if err := w.WriteBuilder(&b); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(conn.Len(), "bytes")
	// Output: 42 bytes
}

func ExampleLimits() {
	claim := []byte{6, 7, 0xFF, 0xFF} // the start of a string of 65,535 bytes
	_, err := dusk.Limits{MaxSize: 4096}.Parse(claim)
	fmt.Println(err)
	// Output: dusk: byte 0, in 7: too large: the limit for a message is 4096 bytes
}

func ExampleMessage_MarshalJSON() {
	text, err := dusk.Byte(MSG_MOVE, 'n').For(195).MarshalJSON()
	fmt.Println(string(text), err)
	// Output: {"type":"byte","name":11,"id":"195","value":110} <nil>
}

func ExampleParseBorrowed() {
	packet := []byte(dusk.List(MSG_PLAYER, dusk.String(FIELD_TITLE, "the Bold")).Wire())

	m, err := dusk.ParseBorrowed(packet)
	if err != nil {
		log.Fatal(err)
	}
	title, err := m.Get(FIELD_TITLE).Text()
	title = strings.Clone(title) // it must outlive the packet
	clear(packet)
	fmt.Println(title, err)
	// Output: the Bold <nil>
}

func ExampleUnmarshalBytes() {
	packet := []byte(dusk.List(MSG_PLAYER, dusk.Int(FIELD_HP, 80), dusk.String(FIELD_TITLE, "the Bold")).Wire())

	var player struct {
		HP    int32  `dusk:"0"`
		Title string `dusk:"23"`
	}
	err := dusk.UnmarshalBytes(packet, &player)
	fmt.Println(player, err)
	// Output: {80 the Bold} <nil>
}
