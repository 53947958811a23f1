package exchange

import (
	"os"
	"testing"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/internal/testkit/conformtest"
	"github.com/duskmsg/duskmsg/internal/testkit/dotnettest"
)

func TestCSharpAgrees(t *testing.T) {
	if _, err := os.Stat("csharp"); err != nil {
		t.Skip("this module has no C#")
	}
	dotnettest.OnEach(t, func(t *testing.T, runtime dotnettest.Runtime) {
		for _, p := range pairs {
			t.Run(p.name, func(t *testing.T) {
				typed := conformtest.Typed{Schema: p.new.schema, FromServer: p.new.fromServer, FromClient: p.new.fromClient, Messages: messagesPerSide}
				typed.Run(t, runtime.Command(t, "csharp/Game.dll", "Pairs."+model.PascalCase(p.name)))
			})
		}
	})
}
