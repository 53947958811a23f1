package golang

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/gen/model"
	"github.com/duskmsg/duskmsg/protocol/schema"
)

func TestOnlyAFewLevelsOfListsAreFlat(t *testing.T) {
	source := "protocol p\nlist L0 { n = 0 int }\n"
	for i := range 100 {
		source += fmt.Sprintf("list L%d { inner = 0 L%d }\n", i+1, i)
	}
	for below, l := range model.Resolve(schema.MustParse("p.dusk", source)).Lists {
		require.Equal(t, below < maxFlatLevels, flatten(l) != nil, l.Name)
	}
}
