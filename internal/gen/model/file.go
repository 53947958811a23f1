package model

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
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

// RuntimeFolder is where a client's runtime goes, beside the generated code.
const RuntimeFolder = "duskmsg"

// RuntimeFiles returns the files in the folder src of a client, for [RuntimeFolder]. Those
// whose names end in suffix get the header.
func RuntimeFiles(client fs.FS, suffix, header string) (files []File, err error) {
	err = fs.WalkDir(client, "src", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(client, name)
		files = append(files, File{
			Name:    path.Join(RuntimeFolder, strings.TrimPrefix(name, "src/")),
			Content: append([]byte(TextIf(strings.HasSuffix(name, suffix), header)), content...),
		})
		return err
	})
	return files, err
}
