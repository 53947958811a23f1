// Package game2 is what the second release of duskgen wrote for testdata/v2/game.dusk.
// It stands for a user's generated code, so it is never generated again.
package game2
