package dump_test

import (
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"

	"github.com/duskmsg/duskmsg/dump"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/protocol"
)

func Example() {
	login := dusk.List(protocol.MSG_AUTH,
		dusk.String(protocol.FIELD_AUTH_PLAYER, "ada"),
		dusk.String(protocol.FIELD_AUTH_PASS, "secret"))
	player, _ := login.Get(protocol.FIELD_AUTH_PLAYER).Text()
	move := dusk.Byte(protocol.MSG_MOVE, 'n').For(195)
	chat := protocol.MsgChat{Value: player + " is here"}.Encode() // a generated type

	for _, m := range []dusk.Message{login, move, chat} {
		fmt.Print(dump.String(m, dump.Options{Schema: protocol.Schema()}))
	}
	// Output:
	// MSG_AUTH=0 list {
	//   FIELD_AUTH_PLAYER=3 string "ada"
	//   FIELD_AUTH_PASS=4 string <hidden>
	// }
	// MSG_MOVE=11 @195 byte 110  # 'n'
	// MSG_CHAT=7 string "ada is here"
}

func ExampleReader() {
	text := strings.NewReader(`MSG_MOVE @195 byte 110  77 list { 0 strings ["a", "b"] }`)
	printer := dump.NewPrinter(os.Stdout, dump.Options{Format: dump.JSON})
	for m, err := range dump.NewReader(text, protocol.Schema()).All() {
		if err == nil {
			err = printer.Print(m, dump.Origin{})
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// {"type":"byte","name":11,"id":"195","value":110}
	// {"type":"list","name":77,"value":[{"type":"strings","name":0,"value":["a","b"]}]}
}

func ExampleLogValue() {
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
	m := dusk.List(protocol.MSG_AUTH, dusk.String(protocol.FIELD_AUTH_PASS, "secret"))
	logger.Info("received", "message", dump.LogValue(m, protocol.Schema()))
	// Output:
	// level=INFO msg=received message="MSG_AUTH=0 list { FIELD_AUTH_PASS=4 string <hidden> }"
}
