package main

//go:generate go run ../../cmd/duskgen guess.dusk
