package main

import (
	"math/rand/v2"
	"unicode/utf8"

	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/dusk"
)

// The usual sizes of the workloads.
const (
	inventoryItems = 40
	mapSide        = 21
	mapLayers      = 3
	chatBytes      = 120
)

// draw returns n messages, which are the same in every run.
func draw[T any](n int, one func(*rand.Rand) T) []T {
	return drawFrom(rand.New(rand.NewPCG(1, 2)), n, one)
}

func drawFrom[T any](random *rand.Rand, n int, one func(*rand.Rand) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = one(random)
	}
	return all
}

// A vocabulary picks the words of a message.
type vocabulary func(*rand.Rand) string

func shortWord(random *rand.Rand) string { return letters(random, 3+random.IntN(7)) }

func longWord(random *rand.Rand) string { return letters(random, 3+random.IntN(38)) }

// accentedWord is a short word in which one letter takes two bytes.
func accentedWord(random *rand.Rand) string {
	accented := []rune("àáâäçèéêíñóöøùúü")
	word := []rune(shortWord(random))
	word[random.IntN(len(word))] = accented[random.IntN(len(accented))]
	return string(word)
}

func letters(random *rand.Rand, n int) string {
	word := make([]byte, n)
	for i := range word {
		word[i] = 'a' + byte(random.IntN(26))
	}
	return string(word)
}

// maxEntityID bounds the ids in moves.
const maxEntityID = 100_000

func randomMove(random *rand.Rand) duskdef.MsgMove {
	return duskdef.MsgMove{ID: random.Int64N(maxEntityID), Value: int8("nsew"[random.IntN(4)])}
}

func randomLogin(word vocabulary) func(*rand.Rand) duskdef.MsgLogin {
	return func(random *rand.Rand) duskdef.MsgLogin {
		return duskdef.MsgLogin{Player: word(random), Pass: word(random), Newplayer: duskdef.Answers{Race: word(random)}}
	}
}

func randomInventory(items int) func(*rand.Rand) duskdef.MsgInventory {
	units := []string{"gp", "silver", "copper", "gems"}
	return func(random *rand.Rand) duskdef.MsgInventory {
		all := make([]dusk.Item, items)
		for i := range all {
			all[i] = dusk.Item{Name: shortWord(random), Count: 1 + random.Int32N(99), Cost: random.Int32N(5001), Units: units[random.IntN(len(units))]}
		}
		return duskdef.MsgInventory{Value: all}
	}
}

func randomMap(width, height int16) func(*rand.Rand) duskdef.MsgMap {
	return func(random *rand.Rand) duskdef.MsgMap {
		m := dusk.TileMap{X: int16(random.IntN(700)), Y: int16(random.IntN(700)), Width: width, Height: height, Ground: 1, Layers: mapLayers}
		m.Tiles = make([]int16, int(width)*int(height)*mapLayers)
		for i := range m.Tiles {
			m.Tiles[i] = int16(random.IntN(301))
		}
		return duskdef.MsgMap{Value: m}
	}
}

// A script picks the characters of a chat.
type script func(*rand.Rand) rune

func ascii(random *rand.Rand) rune { return ' ' + random.Int32N(95) }

func cjk(random *rand.Rand) rune { return 0x4E00 + random.Int32N(0x5200) }

// emoji and nul put one such character among every ten or so of ASCII. Modified
// UTF-8 spells them differently from UTF-8, so they can't simply be copied.
var (
	emoji = sprinkled(func(random *rand.Rand) rune { return '😀' + random.Int32N(80) })
	nul   = sprinkled(func(*rand.Rand) rune { return 0 })
)

func sprinkled(rare script) script {
	return func(random *rand.Rand) rune {
		if random.IntN(10) == 0 {
			return rare(random)
		}
		return ascii(random)
	}
}

// randomChat fills size bytes of UTF-8, with full stops where a character no longer fits.
func randomChat(size int, next script) func(*rand.Rand) duskdef.MsgChat {
	return func(random *rand.Rand) duskdef.MsgChat {
		text := make([]byte, 0, size)
		for len(text) < size {
			r := next(random)
			if len(text)+utf8.RuneLen(r) > size {
				r = '.'
			}
			text = utf8.AppendRune(text, r)
		}
		return duskdef.MsgChat{Value: string(text)}
	}
}
