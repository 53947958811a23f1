package dump_test

import (
	"bytes"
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
	var stream bytes.Buffer // or a socket
	w := dusk.NewWriter(&stream)
	dusk.Write(w, protocol.MsgAuthFromClient{Player: "ada", Pass: "secret"}) // a generated type
	dusk.Write(w, protocol.MsgMove{ID: 195, Value: 'n'})
	w.Write(dusk.String(protocol.MSG_CHAT, "hello")) // or no schema at all

	for m, err := range dusk.NewReader(&stream).All() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(dump.String(m, dump.Options{Schema: protocol.Schema()}))
		var move protocol.MsgMove
		if m.Name() == protocol.MSG_MOVE && move.UnmarshalDusk(m) == nil {
			fmt.Printf("entity %d steps %c\n", move.ID, move.Value)
		}
	}
	// Output:
	// MSG_AUTH=0 list {
	//   FIELD_AUTH_PLAYER=3 string "ada"
	//   FIELD_AUTH_PASS=4 string <hidden>
	// }
	// MSG_MOVE=11 @195 byte 110  # 'n'
	// entity 195 steps n
	// MSG_CHAT=7 string "hello"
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

func ExampleRedact() {
	var out bytes.Buffer
	logger := slog.New(slog.NewJSONHandler(&out, &slog.HandlerOptions{ReplaceAttr: dump.Redact}))
	logger.Info("waiting", "logins", []protocol.Login{{Player: "ada", Pass: "sesame"}})
	fmt.Println(strings.Contains(out.String(), "ada"), strings.Contains(out.String(), "sesame"))
	// Output: true false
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
