package exchange

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/duskmsg/duskmsg/internal/testkit/conformtest"
)

func TestTypeScriptAgrees(t *testing.T) {
	if _, err := os.Stat("typescript"); err != nil {
		t.Skip("this module has no TypeScript")
	}
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			module := filepath.Join("typescript", p.name+".dusk.js")
			typed := conformtest.Typed{Schema: p.new.schema, FromServer: p.new.fromServer, FromClient: p.new.fromClient, Messages: messagesPerSide}
			typed.Run(t, exec.Command("node", "typescript/retype.js", module))
		})
	}
}
