package model

import (
	"os"
	"path/filepath"
)

// A File is what a printer writes.
type File struct {
	Name    string // a path with slashes, below the output's folder
	Content []byte
}

// WriteFiles puts files below dir, and makes the folders that they need.
func WriteFiles(dir string, files []File) error {
	for _, f := range files {
		path := filepath.Join(dir, filepath.FromSlash(f.Name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.Content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
