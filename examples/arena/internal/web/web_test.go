package web

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/examples/arena/internal/protocol"
	"github.com/duskmsg/duskmsg/examples/arena/internal/rules"
	"github.com/duskmsg/duskmsg/examples/arena/internal/screen"
	"github.com/duskmsg/duskmsg/internal/testkit/golden"
	"github.com/duskmsg/duskmsg/internal/testkit/nodetest"
)

func TestTheScript(t *testing.T) {
	project := nodetest.NewProject(t, "src", "../../arena.dusk")
	golden.Require(t, "main.js", project.Bundle("main.ts", "--external:./screen.js"))
	t.Run("has the rules of Go", func(t *testing.T) { testRules(t, project) })
}

// flyInNode reads inputs, and prints the rules' figures and each tick of the flight.
const flyInNode = `
const inputs = JSON.parse(require("node:fs").readFileSync(0))
let ship = {x: 1200, y: 900, vx: 0, vy: 0, reload: 0}
const ticks = inputs.map(input => {
	const flight = rules.fly(ship, input)
	ship = flight.ship
	let range = 0
	for (let bolt = flight.fired && rules.shoot(ship); bolt; bolt = rules.travel(bolt)) range++
	return {ship, range}
})
const figures = [rules.TICK, rules.FULL_HULL, rules.FULL_CHARGE, rules.FUSE]
console.log(JSON.stringify({field: rules.field, figures, ticks}))`

// A prediction that is a quarter of a unit out would have the ship tremble.
func testRules(t *testing.T, project nodetest.Project) {
	random := rand.New(rand.NewPCG(1, 2))
	var inputs []protocol.Input
	for range 500 {
		in := protocol.Input{X: int8(random.IntN(3) - 1), Y: int8(random.IntN(3) - 1), Angle: float32(random.IntN(360)), Fire: random.IntN(2) == 0}
		for range random.IntN(60) {
			inputs = append(inputs, in)
		}
	}
	text, err := json.Marshal(inputs)
	require.NoError(t, err)
	node := nodetest.Command(t, ".", "node", "--eval", project.Bundle("rules.ts", "--format=iife", "--global-name=rules")+flyInNode)
	node.Stdin = bytes.NewReader(text)
	text, err = node.CombinedOutput()
	require.NoError(t, err, "%s", text)

	var got struct {
		Field   screen.Field
		Figures []float64
		Ticks   []struct {
			Ship  protocol.Ship
			Range int // the ticks that its bolt lasts, if it fires
		}
	}
	require.NoError(t, json.Unmarshal(text, &got))
	field := screen.Field{Width: rules.Width, Height: rules.Height, Sight: rules.Sight, Blast: rules.BlastRadius, Goal: rules.Goal}
	for _, p := range rules.Pillars {
		field.Pillars = append(field.Pillars, screen.Circle{X: float32(p.At.X), Y: float32(p.At.Y), Radius: float32(p.Radius)})
	}
	require.Equal(t, field, got.Field)
	require.InDeltaSlice(t, []float64{rules.Tick.Seconds() * 1000, rules.FullHull, rules.FullCharge, rules.Fuse}, got.Figures, 1e-5)

	require.Len(t, got.Ticks, len(inputs))
	ship := protocol.Ship{X: 1200, Y: 900}
	for i, in := range inputs {
		var flying bool
		ship, flying = rules.Fly(ship, in)
		ticks := 0
		for bolt := rules.Shoot(ship); flying; bolt, flying = rules.Travel(bolt) {
			ticks++
		}
		require.Equal(t, ship, got.Ticks[i].Ship, "tick %d", i)
		require.Equal(t, ticks, got.Ticks[i].Range, "tick %d", i)
	}
}
