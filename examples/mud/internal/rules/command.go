package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/netcode/phrase"
)

// A verb is something that a player can type.
type verb struct {
	names []string
	run   func(g *Game, p *Player, rest string)
	// effort is the time that it takes. Steps count their own, so that one into a wall is free.
	effort time.Duration
	// afterWalk verbs wait for the end of a walk, so that "goto 12 10" can be followed by "buy cap".
	afterWalk bool
	step      bool
	// speech verbs take their text as it was typed, quotation marks and all.
	speech bool
}

var verbs = []verb{
	{names: []string{"n", "north"}, run: stepping('n'), step: true},
	{names: []string{"s", "south"}, run: stepping('s'), step: true},
	{names: []string{"e", "east"}, run: stepping('e'), step: true},
	{names: []string{"w", "west"}, run: stepping('w'), step: true},
	{names: []string{"goto", "go"}, run: (*Game).goTo, effort: beat},
	{names: []string{"stop"}, run: (*Game).stop},
	{names: []string{"wait"}, run: nothing, afterWalk: true},
	{names: []string{"look", "l", "read"}, run: (*Game).look},
	{names: []string{"say"}, run: (*Game).say, effort: beat, speech: true},
	{names: []string{"gossip", "shout"}, run: (*Game).gossip, effort: 10 * beat, speech: true},
	{names: []string{"tell"}, run: (*Game).whisper, effort: beat, speech: true},
	{names: []string{"who"}, run: (*Game).who, effort: beat},
	{names: []string{"talk"}, run: (*Game).talk, effort: beat, afterWalk: true},
	{names: []string{"answer"}, run: (*Game).answer, effort: beat, afterWalk: true},
	{names: []string{"attack", "a", "kill"}, run: (*Game).attack, effort: beat},
	{names: []string{"flee"}, run: (*Game).flee, effort: beat},
	{names: []string{"sleep"}, run: (*Game).sleep, effort: beat, afterWalk: true},
	{names: []string{"wake"}, run: (*Game).wake, effort: beat},
	{names: []string{"inventory", "inv", "i"}, run: (*Game).inventory},
	{names: []string{"score"}, run: (*Game).score},
	{names: []string{"get", "take"}, run: (*Game).get, effort: beat, afterWalk: true},
	{names: []string{"drop"}, run: (*Game).drop, effort: beat, afterWalk: true},
	{names: []string{"wear", "wield"}, run: (*Game).wear, effort: beat},
	{names: []string{"unwear", "remove"}, run: (*Game).unwear, effort: beat},
	{names: []string{"use", "eat", "drink"}, run: (*Game).use, effort: beat},
	{names: []string{"buy"}, run: (*Game).buy, effort: beat, afterWalk: true},
	{names: []string{"sell"}, run: (*Game).sell, effort: beat, afterWalk: true},
	{names: []string{"help", "?"}, run: func(_ *Game, p *Player, _ string) { p.tellLines(help) }},
	{names: []string{"quit"}, run: (*Game).quit},
	// The original client answers MSG_PING with this.
	{names: []string{"notdead", ""}, run: nothing},
}

func nothing(*Game, *Player, string) {}

const help = `Walk: n, s, e, w, goto X Y, stop. Walk into things to read, greet or attack them.
See: look, look THING, inventory, score, who
Speak: say TEXT, tell PLAYER TEXT, gossip TEXT, talk PERSON, answer WORD
Fight: attack MONSTER, flee, sleep, wake. Attack a player for a friendly bout.
Things: get, drop ITEM, wear ITEM, unwear ITEM, use ITEM
Shops: stand on one, then buy [COUNT] ITEM or sell [COUNT] ITEM
Leave: quit. Everything is saved.`

// The pace of a player is one step in each beat, however fast the commands come.
// Those that are early wait their turn. An honest client sends at most eight steps a
// second, and is cut off after 30 seconds of silence, so even the worst lag brings
// only 240 at once. More than maxWaiting can come only from sending too fast.
const (
	beat       = 100 * time.Millisecond
	headStart  = 20 * beat // so much can be done at once, which hides a short delay
	longQueue  = 30
	maxWaiting = 300
)

type pace struct {
	busyUntil time.Duration
	waiting   []order
	quitting  bool
}

// An order is a command that has been understood.
type order struct {
	verb
	rest string
}

func parse(line string) order {
	if len(line) > dialect.MAX_COMMAND {
		return refusal(tooLong, phrase.Number(dialect.MAX_COMMAND))
	}
	word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	name := strings.ToLower(word)
	i := slices.IndexFunc(verbs, func(v verb) bool { return slices.Contains(v.names, name) })
	if i < 0 {
		return refusal(unknownVerb, visible(fmt.Sprintf("%.40s", word)))
	}
	if !verbs[i].speech {
		rest = unquote(rest)
	}
	return order{verbs[i], strings.TrimSpace(rest)}
}

// unquote drops quotation marks. The original client's buttons put them round each
// argument, as in: buy "1" "cap". No command needs them to tell its arguments apart.
func unquote(text string) string { return strings.ReplaceAll(text, `"`, "") }

func refusal(why phrase.Phrase, arguments ...phrase.Argument) order {
	return order{verb: verb{run: func(_ *Game, p *Player, _ string) { p.tell(why, arguments...) }}}
}

// Command takes a line from a player. Commands are carried out in order, at once if
// the pace allows, and each ends in [Client.Receipt].
func (g *Game) Command(p *Player, line string) {
	if len(p.waiting) == maxWaiting {
		p.client.Suspect("commands come faster than anyone can play")
		p.client.Receipt()
		return
	}
	o := parse(line)
	if slices.Contains(o.names, "stop") {
		for range p.waiting {
			p.client.Receipt()
		}
		p.waiting = nil
	}
	p.waiting = append(p.waiting, o)
	g.work(p)
}

// Overruns reports whether line repeats a step that is already last in a long queue, as
// happens while a key is held down.
func (p *Player) Overruns(line string) bool {
	n := len(p.waiting)
	return n >= longQueue && p.waiting[n-1].step && slices.Contains(p.waiting[n-1].names, line)
}

// work carries out the orders whose time has come.
func (g *Game) work(p *Player) {
	for len(p.waiting) > 0 && g.canAct(p) && !(p.waiting[0].afterWalk && p.errand.active()) {
		o := p.waiting[0]
		p.waiting = slices.Delete(p.waiting, 0, 1)
		g.spend(p, o.effort)
		o.run(g, p, o.rest)
		g.endTurn(p)
		p.client.Receipt()
		if p.quitting {
			p.client.Quit()
		}
	}
}

func (g *Game) canAct(p *Player) bool { return !p.quitting && p.busyUntil < g.now+headStart }

func (g *Game) spend(p *Player, effort time.Duration) { p.busyUntil = max(p.busyUntil, g.now) + effort }

func (g *Game) quit(p *Player, _ string) {
	p.tell(goodNight)
	p.quitting = true
	p.unsaved = true
}
