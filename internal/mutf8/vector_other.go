//go:build !amd64 || purego

package mutf8

const hasVector = false

func classifyVector(b []byte) class { return classify(b) }
