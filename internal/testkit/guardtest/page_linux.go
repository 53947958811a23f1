package guardtest

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func page(t testing.TB) []byte {
	size := os.Getpagesize()
	all, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(all)) })
	middle := all[size : 2*size : 2*size]
	require.NoError(t, unix.Mprotect(middle, unix.PROT_READ|unix.PROT_WRITE))
	return middle
}
