package flag

import "github.com/duskmsg/duskmsg/examples/arena/internal/rules"

// lanes are where bots cross the middle. With one, the teams would only wear each other down there.
var lanes = []rules.Vector{{X: rules.Width / 2, Y: 150}, {X: rules.Width / 2, Y: 650}, {X: rules.Width / 2, Y: 1350}, {X: rules.Width / 2, Y: 1850}}

// Destination leads a bot to its target, by a lane if that is far off in the other half.
func (m *match) Destination(pilot int64) rules.Vector {
	const far, crossing = 900, 100
	target := m.target(pilot)
	id, ship, _ := m.world.ShipOf(pilot)
	at := rules.At(ship.X, ship.Y)
	lane := lanes[id%int64(len(lanes))]
	eastward := at.X < lane.X-crossing && target.X > lane.X
	westward := at.X > lane.X+crossing && target.X < lane.X
	if (eastward || westward) && at.Distance(target) > far {
		return lane
	}
	return target
}

// target has a bot win back its own flag, escort a teammate who has the enemy's, or
// go for that itself. A carrier goes home, unless there is nobody else to free its flag.
func (m *match) target(pilot int64) rules.Vector {
	own, enemy := m.sides(pilot)
	carrying := enemy.flag.pilot == pilot
	switch {
	case m.inBreak, carrying && (own.flagIsHome() || m.size(own) > 1):
		return own.base
	case !own.flagIsHome():
		return own.flag.at
	}
	return enemy.flag.at
}
