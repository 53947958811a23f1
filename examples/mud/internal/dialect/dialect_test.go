package dialect_test

import (
	"fmt"

	"github.com/duskmsg/duskmsg/examples/mud/internal/dialect"
)

func ExampleVisible() {
	fmt.Println(dialect.Visible("<script>100%s café 😀"))
	fmt.Println(dialect.Visible("\x1b[2J\r\nAda says: \u202eno\u009b\x00"))
	// Output:
	// <script>100%s café 😀
	// \x1b[2J\r\nAda says: \u202eno\u009b\x00
}
