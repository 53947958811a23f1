// Package spelling finds the name that a mistyped one was meant to be.
package spelling

import "strings"

// maxLength bounds the names that are compared, since that takes quadratic time.
const maxLength = 64

// Closest returns the first of the names that are nearest to typed, or "" if none is
// near. Case doesn't count, and about one letter in three may be wrong.
func Closest(typed string, names []string) (closest string) {
	if len(typed) > maxLength {
		return ""
	}
	least := (len(typed)+1)/3 + 1
	for _, name := range names {
		if len(name) >= len(typed)+least {
			continue
		}
		if d := distance(strings.ToLower(typed), strings.ToLower(name)); d < least {
			closest = name
			least = d
		}
	}
	return closest
}

// distance counts the edits that turn a into b: a byte added, removed or changed, or
// two neighbours swapped. Row i of the table is for the first i bytes of a, and only
// the last three rows are kept.
func distance(a, b string) int {
	twoAbove := make([]int, len(b)+1)
	above := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		twoAbove, above, row = above, row, twoAbove
		row[0] = i
		for j := 1; j <= len(b); j++ {
			row[j] = 1 + min(above[j], row[j-1], above[j-1])
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], above[j-1])
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], twoAbove[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
