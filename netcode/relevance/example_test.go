package relevance_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/duskmsg/duskmsg/netcode/relevance"
)

func Example() {
	sight, err := relevance.New(relevance.Options[string, string]{Range: 5, Margin: 2, Shape: relevance.Square})
	if err != nil {
		log.Fatal(err)
	}
	sight.Watch("ada", relevance.Point{X: 0, Y: 0})

	for _, x := range []float64{6, 5, 7, 8} {
		sight.Place("wolf", relevance.Point{X: x, Y: 5})
		for _, change := range sight.Update() {
			if change.Entered {
				fmt.Println(change.Viewer, "sees the", change.Entity, "at", x)
			} else {
				fmt.Println(change.Viewer, "loses the", change.Entity, "at", x)
			}
		}
	}
	// Output:
	// ada sees the wolf at 5
	// ada loses the wolf at 8
}

// What is everywhere is in range of all, which leaves the filter to decide.
func ExampleEverywhere() {
	team := map[string]string{"ada": "red", "bob": "blue", "red beacon": "red"}
	sight, err := relevance.New(relevance.Options[string, string]{
		Range:  10,
		Filter: func(viewer, entity string) bool { return team[viewer] == team[entity] },
	})
	if err != nil {
		log.Fatal(err)
	}
	sight.Watch("ada", relevance.Point{X: 900})
	sight.Watch("bob", relevance.Point{})
	sight.Place("red beacon", relevance.Everywhere())
	sight.Update()

	fmt.Println(slices.Collect(sight.Viewers("red beacon")))
	// Output: [ada]
}
