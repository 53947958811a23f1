// Hello writes one message and reads it back. It is the program on the front page.
package main

//go:generate go run ../../cmd/duskgen hello.dusk
