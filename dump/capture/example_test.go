package capture_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"testing"

	"github.com/duskmsg/duskmsg/dump/capture"
	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/protocol"
)

func ExampleRead() {
	file, err := os.Open("../../docs/sample.pcap")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()

	commands := capture.Filter{Names: []dusk.Name{protocol.MSG_COMMAND}}
	err = capture.Read(file, capture.Options{Schema: protocol.Schema()}, func(e capture.Event) error {
		if e.Note != "" {
			fmt.Println(e.Note)
		} else if commands.Keeps(e) {
			text, _ := e.Message.Text()
			fmt.Println(e.Origin.Conn, e.Origin.Source, text)
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// left out 10.0.0.9:40022 > 10.0.0.1:22: SSH
	// 1 10.0.0.2:51234 north
	// 2 10.0.0.3:49200 say hello
	// 1 10.0.0.2:51234 north
}

func ExampleRead_hex() {
	err := capture.Read(strings.NewReader("0x06, 0x17, 0x00, 0x01, 0x6e"), capture.Options{}, func(e capture.Event) error {
		fmt.Println(e.Message.Text())
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: n <nil>
}

func TestTheManualsCapture(t *testing.T) {
	f := new(film)
	ada, bo := f.dial(1, "10.0.0.2:51234", game), f.dial(2, "10.0.0.3:49200", game)
	f.dial(0, "10.0.0.9:40022", "10.0.0.1:22").write(server, []byte("SSH-2.0-OpenSSH_9.6\r\n"))
	health := func(hp int32) dusk.Message {
		return dusk.List(protocol.MSG_INFO_PLAYER, dusk.Int(protocol.FIELD_INFO_HP, hp), dusk.Int(protocol.FIELD_INFO_MAXHP, 60))
	}
	const size = 1460
	ada.say(client, size, login("ada"))
	ada.say(server, size, welcome(195), health(60))
	bo.say(client, size, login("bo"))
	bo.say(server, size, welcome(196), health(41))
	f.taken += 1500
	ada.say(client, size, command("north"))
	ada.say(server, size, move(195), health(58))
	bo.say(server, size, move(195))
	f.taken += 2000
	bo.say(client, size, command("say hello"))
	ada.say(server, size, chat("bo says: hello"))
	f.taken += 700
	ada.say(client, size, command("north"))
	ada.say(server, size, move(195), health(57))
	ada.hangUp()
	bo.hangUp()
	golden.Require(t, "../../docs/sample.pcap", string(f.pcap(t)))
}
