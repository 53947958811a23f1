package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
)

// measurePurego runs the rows of generated code in a build with no assembly.
// The tag unsafe undoes what purego would take away from msgp.
func measurePurego(quick bool) (results []result, err error) {
	cmd := exec.Command("go", "run", "-tags", "purego,unsafe", ".", "--raw", fmt.Sprint("--quick=", quick))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &results)
	}
	if err != nil {
		return nil, fmt.Errorf("the purego build: %w", err)
	}
	for i := range results {
		results[i].Target = 0
	}
	return results, nil
}
