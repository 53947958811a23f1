package handshake_test

import (
	"fmt"

	"github.com/duskmsg/duskmsg/protocol/handshake"
)

func Example() {
	handlers := handshake.ServerHandlers{
		OnAuth: func(login handshake.MsgAuthFromClient) error {
			fmt.Println(login.Player, "wants to play")
			return nil
		},
	}
	fmt.Println(handlers.Dispatch(handshake.MsgAuthFromClient{Player: "ada", Pass: "sesame"}.Encode()))
	// Output:
	// ada wants to play
	// <nil>
}
