package main

// A row is a named race. The race is set up only when it is run, so that the
// collector's work is in step with one workload.
type row struct {
	name   string
	target float64 // for the fastest peer's time over ours; 0 if there is none
	race   func() race
}

var generatedRows = []row{
	{"encode/move", 2, encoding.of(moveLineup)},
	{"decode/move", 5, decoding.of(moveLineup)},
	{"encode/login", 1.3, encoding.of(loginLineup)},
	{"decode/login", 1.3, decoding.of(loginLineup)},
	{"encode/stats", 3, encoding.of(statsLineup)},
	{"decode/stats", 2.5, decoding.of(statsLineup)},
	{"encode/inventory", 2, encoding.of(inventoryLineup)},
	{"decode/inventory", 3, decoding.of(inventoryLineup)},
	{"encode/map", 50, encoding.of(mapLineup)},
	{"decode/map", 50, decoding.of(mapLineup)},
	{"encode/chat-ascii", 1.2, encoding.of(chatLineup(ascii))},
	{"decode/chat-ascii", 1.2, decoding.of(chatLineup(ascii))},
	{"encode/chat-cjk", 2, encoding.of(chatLineup(cjk))},
	{"decode/chat-cjk", 1.5, decoding.of(chatLineup(cjk))},
}

var otherRows = []row{
	{"read3/stats", 3, read3Race},
	{"visit/stats", 2.5, visitRace},
	{"builder/stats", 3, builderRace},
	{"marshal/stats", 2, encoding.of(reflectionLineup)},
	{"unmarshal/stats", 2, decoding.of(reflectionLineup)},
	{"dump/stats", 3, dumpRace},
}

// unhappyRows are what the fast paths weren't written for.
var unhappyRows = []row{
	{"shuffled/stats", 0, editedRace(shuffled)},
	{"unknown/stats", 0, editedRace(withUnknown)},
	{"cold/inventory", 0, coldDecoding.of(inventoryLineup)},
	{"cold/map", 0, coldDecoding.of(mapLineup)},
	{"encode/chat-emoji", 0, encoding.of(chatLineup(emoji))},
	{"decode/chat-emoji", 0, decoding.of(chatLineup(emoji))},
	{"encode/chat-nul", 0, encoding.of(chatLineup(nul))},
	{"decode/chat-nul", 0, decoding.of(chatLineup(nul))},
}

var packedRows = []row{
	{"encode/move-packed", 0, encoding.of(packedMoveLineup)},
	{"decode/move-packed", 0, decoding.of(packedMoveLineup)},
	{"encode/stats-packed", 0, encoding.of(packedStatsLineup)},
	{"decode/stats-packed", 0, decoding.of(packedStatsLineup)},
}
