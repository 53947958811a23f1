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
	{"encode/login", 1.3, encoding.of(with(loginLineup, shortWord))},
	{"decode/login", 1.3, decoding.of(with(loginLineup, shortWord))},
	{"encode/stats", 3, encoding.of(with(statsLineup, shortWord))},
	{"decode/stats", 2.5, decoding.of(with(statsLineup, shortWord))},
	{"encode/inventory", 2, encoding.of(inventoryLineup)},
	{"decode/inventory", 3, decoding.of(inventoryLineup)},
	{"encode/map", 50, encoding.of(mapLineup)},
	{"decode/map", 50, decoding.of(mapLineup)},
	{"encode/chat-ascii", 1.2, encoding.of(with(chatLineup, ascii))},
	{"decode/chat-ascii", 1.2, decoding.of(with(chatLineup, ascii))},
	{"encode/chat-cjk", 2, encoding.of(with(chatLineup, cjk))},
	{"decode/chat-cjk", 1.5, decoding.of(with(chatLineup, cjk))},
}

var otherRows = []row{
	{"send/move", 0, sending.of(moveStream)},
	{"receive/move", 0, receiving.of(moveStream)},
	{"send/login", 0, sending.of(loginStream)},
	{"receive/login", 0, receiving.of(loginStream)},
	{"send/stats", 0, sending.of(statsStream)},
	{"receive/stats", 0, receiving.of(statsStream)},
	{"send/inventory", 0, sending.of(inventoryStream)},
	{"receive/inventory", 0, receiving.of(inventoryStream)},
	{"send-message/stats", 0, sending.of(statsMessageStream)},
	{"encode/login-long", 0, encoding.of(with(loginLineup, longWord))},
	{"decode/login-long", 0, decoding.of(with(loginLineup, longWord))},
	{"encode/login-accented", 0, encoding.of(with(loginLineup, accentedWord))},
	{"decode/login-accented", 0, decoding.of(with(loginLineup, accentedWord))},
	{"encode/stats-long", 0, encoding.of(with(statsLineup, longWord))},
	{"decode/stats-long", 0, decoding.of(with(statsLineup, longWord))},
	{"encode/stats-accented", 0, encoding.of(with(statsLineup, accentedWord))},
	{"decode/stats-accented", 0, decoding.of(with(statsLineup, accentedWord))},
	{"read3/stats", 3, func() race { return read3Race(read3Dusk) }},
	{"read3-borrowed/stats", 0, func() race { return read3Race(read3Borrowed) }},
	{"visit/stats", 2.5, func() race { return visitRace(visitDusk) }},
	{"visit-borrowed/stats", 0, func() race { return visitRace(visitBorrowed) }},
	{"builder/stats", 3, builderRace},
	{"marshal/stats", 2, encoding.of(reflectionLineup)},
	{"unmarshal/stats", 2, decoding.of(reflectionLineup)},
	{"unmarshal-bytes/stats", 0, decoding.of(onePassLineup)},
	{"dump/stats", 3, dumpRace},
}

// unhappyRows are what the fast paths weren't written for.
var unhappyRows = []row{
	{"shuffled/stats", 0, editedRace(shuffled)},
	{"unknown/stats", 0, editedRace(withUnknown)},
	{"cold/inventory", 0, coldDecoding.of(inventoryLineup)},
	{"cold/map", 0, coldDecoding.of(mapLineup)},
	{"encode/chat-emoji", 0, encoding.of(with(chatLineup, emoji))},
	{"decode/chat-emoji", 0, decoding.of(with(chatLineup, emoji))},
	{"encode/chat-nul", 0, encoding.of(with(chatLineup, nul))},
	{"decode/chat-nul", 0, decoding.of(with(chatLineup, nul))},
}

var packedRows = []row{
	{"encode/move-packed", 0, encoding.of(packedMoveLineup)},
	{"decode/move-packed", 0, decoding.of(packedMoveLineup)},
	{"encode/stats-packed", 0, encoding.of(packedStatsLineup)},
	{"decode/stats-packed", 0, decoding.of(packedStatsLineup)},
}
