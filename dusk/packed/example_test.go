package packed_test

import (
	"fmt"
	"log"

	"github.com/duskmsg/duskmsg/dusk/packed"
)

func ExampleParser_AtEnd() {
	levels := packed.NewIntRange(1, 99)
	older, _ := new(packed.Composer).String("Rex").AppendPayload(nil)

	var p packed.Parser
	name, level := "", int64(1)
	p.Reset(older).String(&name)
	if !p.AtEnd() {
		p.IntIn(&level, levels)
	}
	fmt.Println(name, level, p.Err())
	// Output: Rex 1 <nil>
}

func ExampleComposer_Err() {
	var c packed.Composer
	fmt.Println(c.Bool(true).IntIn(360, packed.NewIntRange(0, 359)).Bool(false).Err())
	// Output: dusk: out of range: bit 1 of the payload: the number is outside its range
}

func ExampleStringTable() {
	races, err := packed.NewStringTable("human", "elf", "dwarf", "orc")
	if err != nil {
		log.Fatal(err)
	}
	var c packed.Composer
	fmt.Println(c.StringIn("dwarf", races).Len(), c.Reset().StringIn("troll", races).Len())
	// Output: 3 49
}

func ExampleStringSender() {
	var c packed.Composer
	var p packed.Parser
	limits := packed.TableLimits{MaxEntries: 64}
	sender, receiver := packed.NewStringSender(limits), packed.NewStringReceiver(limits)
	for range 2 {
		payload, _ := c.Reset().Learned("cave troll", sender).AppendPayload(nil)
		sender.Sent(&c) // the link is reliable and ordered

		var name string
		err := p.Reset(payload).Learned(&name, receiver).Close()
		fmt.Println(c.Len(), "bits:", name, err)
	}
	// Output:
	// 96 bits: cave troll <nil>
	// 7 bits: cave troll <nil>
}

func ExampleHuffman() {
	const MSG_CHAT, MSG_POSE, MSG_JUMP = 4, 6, 7
	counts := make([]uint64, 256) // by message name, from the client
	counts[MSG_POSE], counts[MSG_JUMP], counts[MSG_CHAT] = 9000, 400, 25
	code, err := packed.NewHuffman(counts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(code.Bits(MSG_POSE), code.Bits(MSG_JUMP), code.Bits(MSG_CHAT), code.Bits(200))

	var c packed.Composer
	payload, _ := c.Huffman(code).Symbol(MSG_JUMP, code).AppendPayload(nil)

	var p packed.Parser
	var received packed.Huffman
	var name int
	err = p.Reset(payload).Huffman(&received).Symbol(&name, &received).Close()
	fmt.Println(len(payload), "bytes:", name, err)
	// Output:
	// 1 2 3 11
	// 6 bytes: 7 <nil>
}
