// Package game1 is what the first release of duskgen wrote for testdata/v1/game.dusk.
// It stands for a user's generated code, so it is never generated again.
package game1
