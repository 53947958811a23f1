package dialect

import (
	_ "embed"

	"github.com/duskmsg/duskmsg/netcode/dictionary"
)

//go:embed mud.dict
var dictionaryFile []byte

// Dictionary compresses the game's messages. It was trained on bots: the README says how.
var Dictionary = dictionary.MustParse(dictionaryFile)
