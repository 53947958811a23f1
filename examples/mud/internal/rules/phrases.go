package rules

import (
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol"
)

// Phrases has all that the rules say in words of their own. What a world's file says is
// sent as plain text.
var Phrases phrase.Book

// Commands.
var (
	tooLong     = Phrases.Add("That is too long: the limit is {limit} bytes.")
	unknownVerb = Phrases.Add("You don't know how to {verb}. Try: help")
	goodNight   = Phrases.Add("Good night.")
)

// Fighting.
var (
	nothingToAttack = Phrases.Add("You see nothing like that to attack.")
	attackSelf      = Phrases.Add("You would only lose.")
	noQuarrel       = Phrases.Add("You have no quarrel with {target}.")
	alreadyFighting = Phrases.Add("You are doing your best.")
	noBout          = Phrases.Add("A bout needs two who are awake, idle and in good health.")
	attacks         = Phrases.Add("{attacker} attacks {target}!")
	misses          = Phrases.Add("{attacker} misses {target}.")
	hits            = Phrases.Add("{attacker} hits {target} for {damage}.")
	yields          = Phrases.Add("{loser} yields. {winner} wins the bout.")
	knockedOut      = Phrases.Add("Everything goes properly dark. You come round where you began, having paid {fee} {money} for the wheelbarrow.")
	nothingToFlee   = Phrases.Add("Nothing is after you.")
	fled            = Phrases.Add("You break away from {foe}. Run!")
	beaten          = Phrases.Add("You have beaten {monster}.")
	leavesLoot      = Phrases.Add("It leaves behind: {item}. Type: get")
	gainCashAndExp  = Phrases.Add("You get {cash} {money} and {exp} exp.")
	gainExp         = Phrases.Add("You get {exp} exp.")
	levelUp         = Phrases.Add("You are now level {level}, and feel wonderful.")
	noSleep         = Phrases.Add("Not with {foe} here.")
	fallAsleep      = Phrases.Add("You fall asleep.")
	alreadyAwake    = Phrases.Add("You are as awake as you get.")
	wakeUp          = Phrases.Add("You wake up.")
)

// Things.
var (
	notInPack     = Phrases.Add("You have no {item} in your pack.")
	notWearable   = Phrases.Add("The {item} wouldn't suit you.")
	equipped      = Phrases.Add("You equip the {item}.")
	putAway       = Phrases.Add("You put away the {item}.")
	notWorn       = Phrases.Add("You aren't wearing that.")
	usedRecall    = Phrases.Add("You use the {item}, and are back where you began.")
	savedForLater = Phrases.Add("You feel fine, so you save the {item} for later.")
	healed        = Phrases.Add("The {item} restores {hp} hp.")
	useless       = Phrases.Add("You turn the {item} over a few times, and put it back.")
	dropped       = Phrases.Add("You drop the {item}.")
	nothingToGet  = Phrases.Add("You see nothing like that to pick up.")
	notPortable   = Phrases.Add("You can't carry {thing}.")
	pickedUp      = Phrases.Add("You pick up the {item}.")
)

// Looking.
var (
	notSeen      = Phrases.Add("You see no {thing}.")
	surroundings = Phrases.Add("You stand on the {ground} at {x} {y}, and see: {things}.")
	aboutPlayer  = Phrases.Add("{name}, a level {level} {race} with {hp}/{max_hp} hp. Wearing: {worn}.")
	aboutMonster = Phrases.Add("{name}: {hp}/{max_hp} hp, damage {damage}. {about}")
	belongings   = Phrases.Add("You have {cash} {money}. In your pack: {pack}. Wearing: {worn}.")
	scoreLine    = Phrases.Add("Level {level} {race}, {hp}/{max_hp} hp, damage {damage}, armour {armour}, {exp}/{next} exp.")
	playingNow   = Phrases.Add("Playing now: {names}.")
)

// Shops.
var (
	noShop    = Phrases.Add("You need to stand in a shop.")
	badCount  = Phrases.Add("The count must be from 1 to {most}.")
	sellsOnly = Phrases.Add("The {shop} sells only: {items}.")
	tooDear   = Phrases.Add("That costs {cost} {money}, and you have {cash}.")
	packFull  = Phrases.Add("You can't carry more than {most}.")
	bought    = Phrases.Add("You buy {count} {item} for {cost} {money}.")
	tooFew    = Phrases.Add("You have only {count}.")
	sold      = Phrases.Add("You sell {count} {item} for {gain} {money}.")
)

// Talking.
var (
	sayWhat        = Phrases.Add("Say what?")
	says           = Phrases.Add("{name} says: {text}")
	gossipWhat     = Phrases.Add("Gossip about what?")
	gossips        = Phrases.Add("{name} gossips: {text}")
	tellWhat       = Phrases.Add("Tell whom what?")
	notPlaying     = Phrases.Add("Nobody called {name} is playing.")
	tellsYou       = Phrases.Add("{name} tells you: {text}")
	youTell        = Phrases.Add("You tell {name}: {text}")
	nobodyToTalkTo = Phrases.Add("You see nobody like that to talk to.")
	noAnswer       = Phrases.Add("You get nothing out of {name}. Try: say hello")
	handedOver     = Phrases.Add("You hand over the {item}.")
	answerOneOf    = Phrases.Add("Type: answer {options}")
	answerWord     = Phrases.Add("Type: answer WORD")
	notAsked       = Phrases.Add("Nobody has asked you anything.")
	given          = Phrases.Add("You are given: {item}.")
)

// Walking.
var (
	inTheWay    = Phrases.Add("The {ground} is in the way.")
	hereLies    = Phrases.Add("Here lies: {item}. Type: get")
	goWhere     = Phrases.Add("Go where? You would get here with: goto {x} {y}")
	noWay       = Phrases.Add("There is no way to {x} {y}.")
	stopped     = Phrases.Add("You stop.")
	lostSight   = Phrases.Add("You have lost sight of {target}.")
	unreachable = Phrases.Add("You can't get to {target} from here.")
)

// visible fills a hole with text, which may be what a player typed.
func visible(text string) phrase.Argument { return phrase.Text(dialect.Visible(text)) }

func chat(what phrase.Phrase, arguments ...phrase.Argument) dusk.Message {
	return what.Message(protocol.MSG_CHAT, arguments...)
}

func (p *Player) tell(what phrase.Phrase, arguments ...phrase.Argument) {
	p.client.Send(chat(what, arguments...))
}

func (p *Player) tellLines(text string) {
	for line := range strings.Lines(text) {
		p.client.Send(dusk.String(protocol.MSG_CHAT, dialect.Visible(strings.TrimSuffix(line, "\n"))))
	}
}
