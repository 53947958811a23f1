package raid

import (
	"fmt"

	"example.com/raid/gear"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol/handshake"
)

func Example() {
	handlers := ClientHandlers{
		OnPing: func(handshake.MsgPing) error {
			fmt.Println("ping")
			return nil
		},
		OnBags: func(bags MsgBags) error {
			fmt.Println(bags.Value[gear.Serial{7}].Made)
			return nil
		},
	}
	bags := MsgBags{Value: map[gear.Serial]gear.Tool{{7}: {Made: NewShout().Until}}}
	fmt.Println(handlers.Dispatch(MsgTurn{Value: []dusk.Message{bags.Encode()}}.Encode()))
	fmt.Println(handlers.Dispatch(handshake.MsgPing{}.Encode()))
	fmt.Println(MsgAuthFromClient{Ticket: new("golden")}.Encode().Has(FIELD_AUTH_TICKET))
	// Output:
	// winter
	// <nil>
	// ping
	// <nil>
	// true
}
