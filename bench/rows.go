package main

// A row is a named race. The race is set up only when it is run, so that the
// collector's work is in step with one workload.
type row struct {
	name string
	race func() race
}

// A section is the rows of one table.
type section struct {
	title string
	rows  []row
}

var allSections = []section{
	{"Sending and receiving", []row{
		{"send/move", sending.of(moveStream)},
		{"receive/move", receiving.of(moveStream)},
		{"send/login", sending.of(loginStream)},
		{"receive/login", receiving.of(loginStream)},
		{"send/stats", sending.of(statsStream)},
		{"receive/stats", receiving.of(statsStream)},
		{"send/inventory", sending.of(inventoryStream)},
		{"receive/inventory", receiving.of(inventoryStream)},
		{"send-message/stats", sending.of(statsMessageStream)},
	}},
	{"Encoding and decoding", []row{
		{"encode/move", encoding.of(moveLineup)},
		{"decode/move", decoding.of(moveLineup)},
		{"encode/login", encoding.of(with(loginLineup, shortWord))},
		{"decode/login", decoding.of(with(loginLineup, shortWord))},
		{"encode/stats", encoding.of(with(statsLineup, shortWord))},
		{"decode/stats", decoding.of(with(statsLineup, shortWord))},
		{"encode/inventory", encoding.of(inventoryLineup)},
		{"decode/inventory", decoding.of(inventoryLineup)},
		{"encode/map", encoding.of(mapLineup)},
		{"decode/map", decoding.of(mapLineup)},
		{"encode/map-copy", encoding.of(mapCopyLineup)},
		{"decode/map-copy", decoding.of(mapCopyLineup)},
	}},
	{"Packed types", []row{
		{"encode/move-packed", encoding.of(packedMoveLineup)},
		{"decode/move-packed", decoding.of(packedMoveLineup)},
		{"encode/stats-packed", encoding.of(packedStatsLineup)},
		{"decode/stats-packed", decoding.of(packedStatsLineup)},
	}},
	{"Text", []row{
		{"encode/login-long", encoding.of(with(loginLineup, longWord))},
		{"decode/login-long", decoding.of(with(loginLineup, longWord))},
		{"encode/login-accented", encoding.of(with(loginLineup, accentedWord))},
		{"decode/login-accented", decoding.of(with(loginLineup, accentedWord))},
		{"encode/stats-long", encoding.of(with(statsLineup, longWord))},
		{"decode/stats-long", decoding.of(with(statsLineup, longWord))},
		{"encode/stats-accented", encoding.of(with(statsLineup, accentedWord))},
		{"decode/stats-accented", decoding.of(with(statsLineup, accentedWord))},
		{"encode/chat-ascii", encoding.of(with(chatLineup, ascii))},
		{"decode/chat-ascii", decoding.of(with(chatLineup, ascii))},
		{"encode/chat-cjk", encoding.of(with(chatLineup, cjk))},
		{"decode/chat-cjk", decoding.of(with(chatLineup, cjk))},
		{"encode/chat-emoji", encoding.of(with(chatLineup, emoji))},
		{"decode/chat-emoji", decoding.of(with(chatLineup, emoji))},
		{"encode/chat-nul", encoding.of(with(chatLineup, nul))},
		{"decode/chat-nul", decoding.of(with(chatLineup, nul))},
	}},
	{"Off the happy path", []row{
		{"shuffled/stats", editedRace(shuffled)},
		{"unknown/stats", editedRace(withUnknown)},
		{"cold/inventory", coldDecoding.of(inventoryLineup)},
		{"cold/map", coldDecoding.of(mapLineup)},
	}},
	{"With a live heap", []row{
		{"receive-gc/move", withLiveHeap(receiving.of(moveStream))},
		{"receive-gc/login", withLiveHeap(receiving.of(loginStream))},
		{"receive-gc/stats", withLiveHeap(receiving.of(statsStream))},
		{"receive-gc/inventory", withLiveHeap(receiving.of(inventoryStream))},
		{"decode-gc/stats", withLiveHeap(decoding.of(with(statsLineup, shortWord)))},
		{"decode-gc/inventory", withLiveHeap(decoding.of(inventoryLineup))},
	}},
	{"Without generated code", []row{
		{"read3/stats", read3Race},
		{"read3-borrowed/stats", read3BorrowedRace},
		{"visit/stats", visitRace},
		{"visit-borrowed/stats", visitBorrowedRace},
		{"builder/stats", builderRace},
		{"marshal/stats", encoding.of(reflectionLineup)},
		{"unmarshal/stats", decoding.of(reflectionLineup)},
		{"unmarshal-bytes/stats", decoding.of(onePassLineup)},
		{"dump/stats", dumpRace},
	}},
}
