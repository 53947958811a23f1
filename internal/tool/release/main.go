// Release builds the archives of the commands, for Linux, macOS and Windows.
//
// Run it at the root of a checkout of the release's tag, from which Go takes the
// version that the commands print:
//
//	go run ./internal/tool/release
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/duskmsg/duskmsg/internal/tool/command"
)

var programs = []string{"./cmd/duskdump", "./cmd/duskgen", "./examples/mud", "./examples/arena"}

type release struct {
	Out     string   `default:"dist" placeholder:"DIR" help:"Where to write the archives and SHA256SUMS."`
	Targets []string `default:"linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64" placeholder:"OS/ARCH" help:"What to build for."`
}

func main() {
	os.Exit(command.Run("release", "Build the archives of the commands.", new(release), os.Args[1:], command.System()))
}

func (r *release) Run(session *command.Session) error {
	if err := os.MkdirAll(r.Out, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, target := range r.Targets {
		goos, goarch, ok := strings.Cut(target, "/")
		if !ok {
			return command.WrongCall("a target is OS/ARCH, such as linux/amd64")
		}
		name, content, err := archive(goos, goarch)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(r.Out, name), content, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(io.MultiWriter(&sums, session.Stdout), "%x  %s\n", sha256.Sum256(content), name)
	}
	return os.WriteFile(filepath.Join(r.Out, "SHA256SUMS"), sums.Bytes(), 0o666)
}

// archive returns one directory of the programs and their papers, packed as the
// system's users expect.
func archive(goos, goarch string) (name string, content []byte, err error) {
	root, err := os.MkdirTemp("", "release")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(root)
	name = fmt.Sprintf("duskmsg-%s-%s", goos, goarch)
	if err := fill(filepath.Join(root, name), goos, goarch); err != nil {
		return "", nil, err
	}
	pack, extension := writeTar, ".tar.gz"
	if goos == "windows" {
		pack, extension = writeZip, ".zip"
	}
	var out bytes.Buffer
	err = pack(&out, os.DirFS(root))
	return name + extension, out.Bytes(), err
}

func fill(dir, goos, goarch string) error {
	env := append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	if _, err := goTool(env, append([]string{"build", "-trimpath", "-buildvcs=true", "-ldflags=-s", "-o", dir + "/"}, programs...)...); err != nil {
		return err
	}
	for _, paper := range []string{"README.md", "LICENSE", "docs/sample.bin"} {
		content, err := os.ReadFile(paper)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, filepath.Base(paper)), content, 0o666)
		}
		if err != nil {
			return err
		}
	}
	notices, err := licences(env)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "THIRD-PARTY-LICENSES"), notices, 0o666)
}

func goTool(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = env, os.Stderr
	out, err := cmd.Output()
	return string(out), err
}

func writeTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
