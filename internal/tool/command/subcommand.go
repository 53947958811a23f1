package command

import (
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/duskmsg/duskmsg/internal/codec/spelling"
)

// subcommandFirst prepares the arguments of a program that has a default subcommand.
// It moves a subcommand in front of the flags that precede it, which kong would give
// to the default. It refuses a mistyped subcommand, which kong would take for a file.
func subcommandFirst(root *kong.Node, args []string) ([]string, error) {
	at := firstOperand(root, args)
	if root.DefaultCmd == nil || at < 0 {
		return args, nil
	}
	word := args[at]
	var names []string
	for _, child := range root.Children {
		names = append(names, child.Name)
	}
	if slices.Contains(names, word) {
		return slices.Concat([]string{word}, args[:at], args[at+1:]), nil
	}
	if !looksLikeSubcommand(word) {
		return args, nil
	}
	if meant := spelling.Closest(word, names); meant != "" {
		return nil, WrongCall("%q is neither a command nor a file; did you mean %s?", word, meant)
	}
	if at < len(args)-1 {
		return nil, WrongCall("%q is neither a command nor a file; the commands are %s", word, strings.Join(names, ", "))
	}
	return args, nil // a file that is missing
}

// firstOperand returns the index of the first argument that is neither a flag nor a
// flag's value. It returns -1 if there is none before a "--".
func firstOperand(root *kong.Node, args []string) int {
	takesValue := map[string]bool{}
	for _, child := range root.Children {
		for _, flag := range child.Flags {
			takesValue["--"+flag.Name] = !flag.IsBool()
			if flag.Short != 0 {
				takesValue["-"+string(flag.Short)] = !flag.IsBool()
			}
		}
	}
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if takesValue[args[i]] {
			i++
		} else if args[i] == "-" || !strings.HasPrefix(args[i], "-") {
			return i
		}
	}
	return -1
}

// looksLikeSubcommand reports whether word is a plain word, and the name of no file.
func looksLikeSubcommand(word string) bool {
	if word == "-" || strings.ContainsAny(word, `./\`) {
		return false
	}
	_, err := os.Lstat(word)
	return err != nil
}
