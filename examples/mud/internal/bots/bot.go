package bots

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/duskmsg/duskmsg/dusk"
	"github.com/duskmsg/duskmsg/examples/mud/internal/client"
	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
	"github.com/duskmsg/duskmsg/examples/mud/internal/world"
	"github.com/duskmsg/duskmsg/protocol"
)

type bot struct {
	*crowd
	mind
	tally
	due []time.Time // when each unanswered command was due to be sent
}

func (b *bot) run(ctx context.Context, c *crowd, number int, home world.Point) error {
	b.crowd = c
	if err := b.logIn(ctx, number, home); err != nil {
		return err
	}
	defer b.client.Close()
	b.arrived()
	return b.play(ctx)
}

func (b *bot) logIn(ctx context.Context, number int, home world.Point) error {
	defer func() { <-b.loginSlots }()
	race := b.World.Races[number%len(b.World.Races)].Name
	c, err := client.Dial(ctx, b.address, client.Options{
		Player: name(number), Pass: b.Password, Answer: client.AsNew(race, b.Password), OnMessage: b.count, Network: b.Network,
	})
	if err == nil {
		b.mind = mind{client: c, ways: b.atlas, dice: rand.New(rand.NewPCG(uint64(number), 1)), home: home}
	}
	return err
}

// play keeps to a timetable, answered or not, and times each command from when it
// was due. So a stall, even the bot's own, counts against every command that it delays.
func (b *bot) play(ctx context.Context) error {
	period := time.Duration(float64(time.Second) / b.Rate)
	next := time.Now().Add(rand.N(period))
	timer := time.NewTimer(time.Until(next))
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-b.client.Ready():
			if err := b.client.Poll(); err != nil {
				return err
			}
		case <-timer.C:
			measured, over := b.phase(next)
			if over {
				return b.finish(ctx)
			}
			if err := b.act(next, measured); err != nil {
				return b.client.Wait(ctx, func() bool { return false }) // returns why the connection ended
			}
			next = next.Add(period)
			timer.Reset(time.Until(next))
		}
	}
}

func (b *bot) act(due time.Time, measured bool) error {
	var command string
	if measured {
		command = b.decide()
		b.commands++
		b.entitiesInView += len(b.client.Entities)
	} else if command = b.walkHome(); command == "" {
		return nil
	}
	b.due = append(b.due, due)
	return b.client.Send(command)
}

func (b *bot) finish(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := b.client.Wait(ctx, func() bool { return len(b.due) == 0 }); err != nil {
		return fmt.Errorf("%d commands got no answer: %w", len(b.due), err)
	}
	return nil
}

func (b *bot) count(m dusk.Message) {
	now := time.Now()
	if m.Name() == dialect.MSG_RECEIPT && len(b.due) > 0 {
		if measured, _ := b.phase(b.due[0]); measured {
			b.latencies = append(b.latencies, now.Sub(b.due[0]))
		}
		b.due = b.due[1:]
	}
	if measured, _ := b.phase(now); !measured {
		return
	}
	b.messages++
	b.bytes += len(m.Wire())
	switch m.Name() {
	case protocol.MSG_UPDATE_MAP:
		b.steps++
	case dialect.MSG_ATOMIC:
		b.fights++
	}
}
