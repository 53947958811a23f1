// Package msgptuple is the workloads in msgp's tuple form: arrays, with no keys.
package msgptuple

//go:generate go tool msgp -io=false -tests=false
//msgp:tuple Move Answers Login Stats Item Inventory Map Chat

type (
	Move struct {
		ID   int64
		Step int8
	}
	Answers struct{ Race string }
	Login   struct {
		Player, Pass string
		Newplayer    Answers
	}
	Stats struct {
		HP, Maxhp, MP, Maxmp, Exp, Str, Strbon, Int, Intbon, Dex          int32
		Dexbon, Con, Conbon, Wis, Wisbon, Dam, Dambon, Arc, Arcbon, Range int32
		Cash                                                              int64
		Title, Clan, Following, Followed                                  string
	}
	Item struct {
		Name        string
		Count, Cost int32
		Units       string
	}
	Inventory struct{ Items []Item }
	Map       struct {
		X, Y, Width, Height, Ground, Layers int16
		Tiles                               []int16
	}
	Chat struct{ Text string }
)
