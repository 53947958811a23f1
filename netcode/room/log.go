package room

import (
	"context"
	"log/slog"
	"math/bits"
)

func (r *Room) log(level slog.Level, text string, details ...any) {
	r.server.logger.Log(context.Background(), level, text, append([]any{"room", r.name, "kind", r.kindName}, details...)...)
}

// logError is for a fault that the room survives. One may come in every tick, so it logs
// only the first, second, fourth and so on.
func (r *Room) logError(err error) {
	r.errors++
	if bits.OnesCount64(r.errors) == 1 {
		r.log(slog.LevelError, "error in a room", "error", err.Error(), "count", r.errors)
	}
}
