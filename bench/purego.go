package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
)

// puregoCases are a sample of those that assembly speeds up.
const puregoCases = "send/stats,receive/stats,/login-long,code/map,/chat-ascii,/chat-cjk,/chat-emoji"

// measurePurego runs them in a build with no assembly.
// The tag unsafe undoes what purego would take away from msgp.
func measurePurego(quick bool) (results []result, err error) {
	cmd := exec.Command("go", "run", "-tags", "purego,unsafe", ".", "--raw", "--only", puregoCases, fmt.Sprint("--quick=", quick))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &results)
	}
	if err != nil {
		return nil, fmt.Errorf("the purego build: %w", err)
	}
	return results, nil
}
