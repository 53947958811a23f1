package main

import (
	"github.com/duskmsg/duskmsg/bench/internal/duskdef"
	"github.com/duskmsg/duskmsg/dusk"
)

// These lineups send and receive by the calls that the README teaches.

func moveStream() lineup {
	l := moveLineup()
	l.ours = streamCodec(draw(samples, randomMove),
		func(w *dusk.Writer, x *duskdef.MsgMove) error { return dusk.Write(w, *x) },
		func(x *duskdef.MsgMove, m dusk.Message) error { return x.UnmarshalDusk(m) })
	return l
}

func loginStream() lineup {
	l := loginLineup(shortWord)
	l.ours = streamCodec(draw(samples, randomLogin(shortWord)),
		func(w *dusk.Writer, x *duskdef.MsgLogin) error { return dusk.Write(w, *x) },
		func(x *duskdef.MsgLogin, m dusk.Message) error { return x.UnmarshalDusk(m) })
	return l
}

func statsStream() lineup {
	l := statsLineup(shortWord)
	l.ours = streamCodec(generatedStats(shortWord),
		func(w *dusk.Writer, x *duskdef.MsgStats) error { return dusk.Write(w, *x) },
		func(x *duskdef.MsgStats, m dusk.Message) error { return x.UnmarshalDusk(m) })
	return l
}

func inventoryStream() lineup {
	l := inventoryLineup()
	l.ours = streamCodec(draw(samples, randomInventory(inventoryItems)),
		func(w *dusk.Writer, x *duskdef.MsgInventory) error { return dusk.Write(w, *x) },
		func(x *duskdef.MsgInventory, m dusk.Message) error {
			x.Value = x.Value[:0]
			return x.UnmarshalDusk(m)
		})
	return l
}

// statsMessageStream makes a Message on the way, as a program does that keeps it or sends it to many.
func statsMessageStream() lineup {
	l := statsLineup(shortWord)
	l.ours = streamCodec(generatedStats(shortWord),
		func(w *dusk.Writer, x *duskdef.MsgStats) error { return w.Write(x.Encode()) },
		(*duskdef.MsgStats).UnmarshalDusk)
	return l
}

// streamCodec uses a Writer and a Reader on the sink and the tape that the peers have.
func streamCodec[T any, P generated[T]](values []T, write func(*dusk.Writer, *T) error, unmarshal func(*T, dusk.Message) error) codec {
	wire := each(values, func(x *T) []byte { return must(P(x).AppendBinary(nil)) })
	sender := func() entrant {
		out := new(sink)
		w := dusk.NewWriter(out)
		return entrant{
			name:    "dusk",
			samples: len(values),
			wire:    meanSize(wire),
			run: func(from, to int) error {
				for i := from; i < to; i++ {
					if err := write(w, &values[i]); err != nil {
						return err
					}
				}
				return nil
			},
			check: func(i int) error { return same(string(out.latest), string(wire[i])) },
		}
	}
	receiver := func() entrant {
		r := dusk.NewReader(newTape(wire))
		return reading("dusk", wire, func(target *T, inputs [][]byte) error {
			for range inputs {
				m, err := r.Read()
				if err != nil {
					return err
				}
				if err := unmarshal(target, m); err != nil {
					return err
				}
			}
			return nil
		}, holds[T](values))
	}
	return codec{sender: sender, receiver: receiver}
}
