package main

// A row is a named race. The race is set up only when it is run, so that the
// collector's work is in step with one workload.
type row struct {
	name   string
	target float64 // for the fastest peer's time over ours; 0 if there is none
	race   func() race
}

var generatedRows = []row{
	{"encode/move", 2, encoding(moveLineup)},
	{"decode/move", 5, decoding(moveLineup)},
	{"encode/login", 1.3, encoding(loginLineup)},
	{"decode/login", 1.3, decoding(loginLineup)},
	{"encode/stats", 3, encoding(statsLineup)},
	{"decode/stats", 2.5, decoding(statsLineup)},
	{"encode/inventory", 2, encoding(inventoryLineup)},
	{"decode/inventory", 3, decoding(inventoryLineup)},
	{"encode/map", 50, encoding(mapLineup)},
	{"decode/map", 50, decoding(mapLineup)},
	{"encode/chat-ascii", 1.2, encoding(chatLineup(ascii))},
	{"decode/chat-ascii", 1.2, decoding(chatLineup(ascii))},
	{"encode/chat-cjk", 2, encoding(chatLineup(cjk))},
	{"decode/chat-cjk", 1.5, decoding(chatLineup(cjk))},
}

var otherRows = []row{
	{"read3/stats", 3, read3Race},
	{"visit/stats", 2.5, visitRace},
	{"builder/stats", 3, builderRace},
	{"marshal/stats", 2, encoding(reflectionLineup)},
	{"unmarshal/stats", 2, decoding(reflectionLineup)},
	{"dump/stats", 3, dumpRace},
}
