package main

import (
	"bytes"
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/dusk"
)

func main() {
	var stream bytes.Buffer // or a socket
	if err := dusk.Write(dusk.NewWriter(&stream), MsgPlayer{Name: "ada", HP: 32}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x\n", stream.Bytes())

	for m, err := range dusk.NewReader(&stream).All() {
		var player MsgPlayer
		if err == nil {
			err = player.UnmarshalDusk(m)
		}
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(player.Name, player.HP)
	}
}
