package party

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestJSONTellsAZeroTimeFromAnAbsentOne(t *testing.T) {
	for _, fed := range []*time.Time{nil, {}} {
		text, err := json.Marshal(Mule{Fed: fed})
		require.NoError(t, err)
		var mule Mule
		require.NoError(t, json.Unmarshal(text, &mule))
		require.Equal(t, fed, mule.Fed)
	}
}
