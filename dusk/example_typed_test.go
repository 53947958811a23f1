package dusk_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

func ExampleWrite() {
	var conn bytes.Buffer // or a net.Conn

	w := dusk.NewWriter(&conn)
	if err := dusk.Write(w, protocol.MsgChat{Value: "hello"}); err != nil {
		log.Fatal(err)
	}

	m, err := dusk.NewReader(&conn).Read()
	if err != nil {
		log.Fatal(err)
	}
	var chat protocol.MsgChat
	err = chat.UnmarshalDusk(m)
	fmt.Println(chat.Value, err)
	// Output: hello <nil>
}
