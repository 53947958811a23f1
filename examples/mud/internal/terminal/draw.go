package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/art"
	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/protocol"
)

const (
	mapSide   = 15            // the most squares that are shown each way
	leftWidth = 2*mapSide + 4 // a square is two cells wide
)

// draw returns the screen. One that is too small for frames keeps what matters most.
func (g *game) draw(width, height int) []string {
	var body []string
	if width >= 70 && height >= 18 {
		body = beside(g.drawLeft(height-2), g.drawRight(width-leftWidth, height-2))
	} else {
		body = g.drawCompact(width, max(height-2, 1))
	}

	command := drawTextInput(&g.command, width)
	keys := "Arrows: walk   Try: help   Ctrl-P: last command   PgUp: scroll   Ctrl-C: leave"
	if g.answering() {
		command = ""
		keys = "↑↓: choose   Enter: answer   Esc: decline"
	} else if g.form != nil {
		keys = "A question is waiting.   Enter: send your line   Esc: clear it"
	}
	keys = dim.Render(keys)
	if g.notice != "" {
		keys = red.Render(g.notice)
	}
	return append(body, command, keys)
}

func (g *game) drawLeft(height int) []string {
	stats := g.drawStats()
	rows := min(mapSide, height-len(stats)-4)
	name := ""
	if self := g.Entities[g.ID()]; self != nil {
		name = self.Name + ", "
	}
	return slices.Concat(
		box(fmt.Sprintf("%s at %d %d", g.Tile(int(g.Map.X), int(g.Map.Y)).Name, g.Map.X, g.Map.Y), g.drawMap(mapSide, rows), leftWidth, rows+2),
		box(fmt.Sprintf("%slevel %d", name, g.Figures.Level), append(stats, g.drawNearby()...), leftWidth, height-rows-2),
	)
}

func (g *game) drawRight(width, height int) []string {
	title, top := "Things", g.drawThings(width-4)
	top = top[:min(len(top), height/2-2)]
	if g.form != nil {
		title, top = "A question", g.form.draw(width-4, height-5)
	}
	rest := height - len(top) - 2
	return append(box(title, top, width, len(top)+2), box("Chat", g.drawChat(width-4, rest-2), width, rest)...)
}

func (g *game) drawCompact(width, height int) []string {
	if g.form != nil {
		return fit(g.form.draw(width, height), width, height)
	}
	f := g.Figures
	lines := []string{amber.Render(fmt.Sprintf("%d/%d hp  %d gp  level %d  at %d %d", f.HP, f.Maxhp, f.Cash, f.Level, g.Map.X, g.Map.Y))}
	if rows := min(mapSide, height/2); rows >= 3 {
		lines = append(lines, g.drawMap(min(mapSide, width/2), rows)...)
	}
	if g.Shop != nil && height >= 6 {
		lines = append(lines, cyan.Render("For sale: "+prices(g.Shop)))
	}
	return fit(append(lines, g.drawChat(width, height-len(lines))...), width, height)
}

// drawMap returns the squares round the player.
func (g *game) drawMap(columns, rows int) []string {
	standing := make(map[[2]int]*client.Entity)
	for _, e := range slices.Backward(g.nearest()) {
		standing[[2]int{int(e.X), int(e.Y)}] = e
	}
	lines := make([]string, rows)
	for row := range rows {
		for column := range columns {
			x, y := int(g.Map.X)-columns/2+column, int(g.Map.Y)-rows/2+row
			lines[row] += g.drawSquare(g.Tile(x, y), standing[[2]int{x, y}])
		}
	}
	return lines
}

func (g *game) drawSquare(tile art.Tile, e *client.Entity) string {
	colour := lipgloss.Color(tile.Color)
	style := plain.Background(lipgloss.Darken(colour, 0.7))
	if e == nil {
		filler := " "
		if strings.Contains("█▓░≈═", tile.Glyph) { // these join up
			filler = tile.Glyph
		}
		return style.Foreground(lipgloss.Lighten(colour, 0.1)).Render(tile.Glyph + filler)
	}
	image := art.ImageOf(e.Image)
	mood := " "
	if e.Flags&protocol.ENTITY_FLAG_SLEEPING != 0 {
		mood = "z"
	} else if e.Flags != 0 {
		mood = "!"
	}
	return style.Foreground(lipgloss.Color(image.Color)).Bold(true).Reverse(e.ID == g.ID()).Render(image.Glyph + mood)
}

// nearest returns what is in view, starting with the player.
func (g *game) nearest() []*client.Entity {
	distance := func(e *client.Entity) int {
		if e.ID == g.ID() {
			return -1
		}
		dx, dy := int(e.X-g.Map.X), int(e.Y-g.Map.Y)
		return dx*dx + dy*dy
	}
	return slices.SortedFunc(maps.Values(g.Entities), func(a, b *client.Entity) int {
		return cmp.Or(distance(a)-distance(b), cmp.Compare(a.ID, b.ID))
	})
}

func (g *game) drawStats() []string {
	f := g.Figures
	health := green
	if f.HP <= f.Maxhp/3 {
		health = red
	}
	return []string{
		fmt.Sprintf("hp  %s %d/%d", bar(health, f.HP, f.Maxhp, 14), f.HP, f.Maxhp),
		fmt.Sprintf("exp %s %d/%d", bar(cyan, f.Exp, f.Nextlevel, 14), f.Exp, f.Nextlevel),
		fmt.Sprintf("%s  damage %d  armour %d", amber.Render(fmt.Sprint(f.Cash, " gp")), f.Dam, f.Arc),
	}
}

// drawNearby is the key to the map.
func (g *game) drawNearby() []string {
	lines := []string{""}
	for _, e := range g.nearest() {
		if e.ID != g.ID() {
			lines = append(lines, bold.Render(art.ImageOf(e.Image).Glyph)+" "+e.Name+dim.Render(fmt.Sprintf("  %d %d", e.X, e.Y)))
		}
	}
	return lines
}

func (g *game) drawThings(width int) (lines []string) {
	for _, e := range g.nearest() {
		if e.Name == g.Opponent && e.Flags != 0 && e.MaxHP > 0 {
			lines = append(lines, fmt.Sprintf("%s %s %d/%d", red.Render("Fighting: "+e.Name), bar(red, e.HP, e.MaxHP, 10), e.HP, e.MaxHP))
			break
		}
	}
	if g.Shop != nil {
		lines = append(lines, wrap(cyan, "For sale: "+prices(g.Shop), width)...)
	}
	var pack []string
	for _, item := range g.Inventory {
		pack = append(pack, fmt.Sprint(item.Count, " ", item.Name))
	}
	worn := slices.Sorted(maps.Values(g.Equipment))
	return slices.Concat(lines, wrap(plain, "Pack: "+list(pack), width), wrap(plain, "Wearing: "+list(worn), width))
}

func prices(items []dusk.Item) string {
	var offers []string
	for _, item := range items {
		offers = append(offers, fmt.Sprint(item.Name, " ", item.Cost, " ", item.Units))
	}
	return list(offers)
}

func list(names []string) string { return cmp.Or(strings.Join(names, ", "), "nothing") }

var speech = regexp.MustCompile(`^\pL+ (says|gossips|tells you): `)

// drawChat wraps only as many of the latest lines as it takes to fill the space.
func (g *game) drawChat(width, height int) (lines []string) {
	for _, line := range slices.Backward(g.Chat) {
		if len(lines) >= height+g.scroll {
			break
		}
		style := plain
		if speech.MatchString(line) {
			style = amber
		}
		lines = append(wrap(style, line, width), lines...)
	}
	g.scroll = min(g.scroll, max(len(lines)-height, 0))
	end := len(lines) - g.scroll
	return lines[max(end-height, 0):end]
}
