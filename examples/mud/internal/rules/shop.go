package rules

import (
	"strconv"
	"strings"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/netcode/phrase"
	"github.com/duskmsg/duskmsg/protocol"
)

const maxDeal = 1000 // of one item at a time, and the most that can be owned by buying

// enterShop notes which shop p stands in, if any.
func (g *Game) enterShop(p *Player, e *entity) {
	if p.trading != nil {
		p.trading = nil
		p.client.Send(dusk.Notify(protocol.MSG_EXIT_MERCHANT))
	}
	if e == nil {
		return
	}
	p.trading = e.shop
	var rows []dusk.Item
	for _, name := range e.shop.Sells {
		rows = append(rows, dusk.Item{Name: name, Count: 1, Cost: g.item(name).Price, Units: money})
	}
	p.client.Send(dusk.Transaction(protocol.MSG_UPDATE_MERCHANT, rows...))
}

// parseDeal reads "2 bun", or "bun" for one. It tells p if there can be no such deal.
func parseDeal(p *Player, rest string) (count int32, words string, ok bool) {
	if p.trading == nil {
		p.tell(noShop)
		return 0, "", false
	}
	first, words, _ := strings.Cut(rest, " ")
	if strings.Trim(first, "+-0123456789") != "" || first == "" {
		return 1, rest, true
	}
	n, err := strconv.Atoi(first)
	if err != nil || n < 1 || n > maxDeal {
		p.tell(badCount, phrase.Number(maxDeal))
		return 0, "", false
	}
	return int32(n), strings.TrimSpace(words), true
}

func (g *Game) buy(p *Player, rest string) {
	count, words, ok := parseDeal(p, rest)
	if !ok {
		return
	}
	item := g.choose(words, p.trading.Sells)
	if item == nil {
		p.tell(sellsOnly, visible(p.trading.Name), visible(strings.Join(p.trading.Sells, ", ")))
		return
	}
	switch cost := int64(count) * int64(item.Price); {
	case cost > p.self.Cash:
		p.tell(tooDear, phrase.Number(cost), visible(money), phrase.Number(p.self.Cash))
	case p.self.count(item.Name)+count > maxDeal:
		p.tell(packFull, phrase.Number(maxDeal))
	default:
		p.self.Cash -= cost
		p.tell(bought, phrase.Number(count), visible(item.Name), phrase.Number(cost), visible(money))
		g.give(p, item.Name, count)
	}
}

func (g *Game) sell(p *Player, rest string) {
	count, words, ok := parseDeal(p, rest)
	if !ok {
		return
	}
	switch item := g.fromPack(p, words); {
	case item == nil:
	case p.self.count(item.Name) < count:
		p.tell(tooFew, phrase.Number(p.self.count(item.Name)))
	default:
		gain := int64(count) * int64(item.Price/2)
		p.self.Cash += gain
		p.tell(sold, phrase.Number(count), visible(item.Name), phrase.Number(gain), visible(money))
		g.give(p, item.Name, -count)
	}
}
