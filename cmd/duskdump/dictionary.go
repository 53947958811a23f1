package main

import (
	"fmt"
	"io"
	"os"

	"github.com/duskmsg/duskmsg/internal/netwire/trained"
	"github.com/duskmsg/duskmsg/netcode/dictionary"
)

type dictionaryFlag struct {
	Dictionary string `placeholder:"FILE" help:"A dictionary from train, which opens what was compressed with it. With stats, adds what it would save."`
}

// loadDictionary returns nil if none was given.
func (f dictionaryFlag) loadDictionary() (*dictionary.Dictionary, error) {
	if f.Dictionary == "" {
		return nil, nil
	}
	file, err := os.Open(f.Dictionary)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, int64(trained.MaxFile)+1))
	if err != nil {
		return nil, err
	}
	d, err := dictionary.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Dictionary, err)
	}
	return d, nil
}
