// Package gear is what the second release of duskgen wrote for the file that game2 imports.
// It is never generated again.
package gear
