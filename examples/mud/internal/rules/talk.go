package rules

import (
	"slices"
	"strings"

	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
)

func (g *Game) say(p *Player, text string) {
	if text == "" {
		p.tell(sayWhat)
		return
	}
	g.show(&p.entity, chat(says, visible(p.name), visible(text)))
}

func (g *Game) gossip(p *Player, text string) {
	if text == "" {
		p.tell(gossipWhat)
		return
	}
	line := chat(gossips, visible(p.name), visible(text))
	for _, other := range g.players {
		other.client.Send(line)
	}
}

func (g *Game) whisper(p *Player, rest string) {
	name, text, _ := strings.Cut(rest, " ")
	name = unquote(name)
	switch i := slices.IndexFunc(g.players, func(other *Player) bool { return strings.EqualFold(other.name, name) }); {
	case text == "":
		p.tell(tellWhat)
	case i < 0:
		p.tell(notPlaying, visible(name))
	default:
		g.players[i].tell(tellsYou, visible(p.name), visible(text))
		p.tell(youTell, visible(g.players[i].name), visible(text))
	}
}

func (g *Game) talk(p *Player, rest string) {
	switch e := g.find(p, strings.TrimPrefix(rest, "to "), func(e *entity) bool { return e.person != nil }); {
	case e == nil:
		p.tell(nobodyToTalkTo)
	case e.person == nil:
		p.tell(noAnswer, visible(e.title()))
	default:
		g.approach(p, e, g.greet)
	}
}

// A riddle is a task that has an answer, and who set it.
type riddle struct {
	*world.Task
	by *world.Person
}

// greet has a person bring up the first task that p hasn't done.
func (g *Game) greet(p *Player, e *entity) {
	i := slices.IndexFunc(e.person.Tasks, func(t *world.Task) bool { return !slices.Contains(p.self.Done, t.Name) })
	if i < 0 {
		p.hear(e.person, e.person.Says)
		return
	}
	switch task := e.person.Tasks[i]; {
	case task.Wants == "":
		g.ask(p, riddle{task, e.person})
	case p.self.count(task.Wants) == 0:
		p.hear(e.person, task.Asks)
	default:
		p.tell(handedOver, visible(task.Wants))
		g.give(p, task.Wants, -1)
		g.complete(p, e.person, task)
	}
}

// ask uses a query, or for a client that can't take one, chat and the command "answer".
func (g *Game) ask(p *Player, r riddle) {
	p.riddle = r
	asked := p.client.Ask(r.by.Name+" asks: "+r.Asks, r.Options, func(answer string) {
		g.judge(p, r, answer)
		g.endTurn(p)
	})
	if !asked {
		p.hear(r.by, r.Asks)
		if len(r.Options) > 0 {
			p.tell(answerOneOf, visible(strings.Join(r.Options, ", or answer ")))
		} else {
			p.tell(answerWord)
		}
	}
}

func (g *Game) answer(p *Player, text string) {
	if p.riddle.Task == nil {
		p.tell(notAsked)
		return
	}
	g.judge(p, p.riddle, text)
}

func (g *Game) judge(p *Player, r riddle, answer string) {
	switch {
	case slices.Contains(p.self.Done, r.Name):
		p.hear(r.by, "Yes, you said.")
	case normalizeAnswer(answer) == normalizeAnswer(r.Answer):
		g.complete(p, r.by, r.Task)
	default:
		p.hear(r.by, "No. Have a think, and come back.")
	}
}

// normalizeAnswer makes "A candle!" the same as "candle".
func normalizeAnswer(answer string) string {
	answer = strings.ToLower(strings.Trim(unquote(answer), " .!?"))
	for _, article := range []string{"a ", "an ", "the "} {
		answer = strings.TrimPrefix(answer, article)
	}
	return answer
}

func (g *Game) complete(p *Player, person *world.Person, task *world.Task) {
	p.self.Done = append(p.self.Done, task.Name)
	p.hear(person, task.Thanks)
	if task.Gives != "" {
		p.tell(given, visible(task.Gives))
		g.give(p, task.Gives, 1)
	}
	g.reward(p, task.Cash, task.Exp)
}

func (p *Player) hear(person *world.Person, text string) { p.tellLines(person.Name + " says: " + text) }
