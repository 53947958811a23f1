package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/duskmsg/duskmsg/internal/testkit/dotnettest"
)

// strictProject is that of a user who has what Unity has, documents all, and allows no warning.
const strictProject = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
	<OutputType>Exe</OutputType><TargetFramework>netstandard2.1</TargetFramework><LangVersion>9.0</LangVersion>
	<GenerateDocumentationFile>true</GenerateDocumentationFile><WarningLevel>9999</WarningLevel>
	<TreatWarningsAsErrors>true</TreatWarningsAsErrors><GenerateDependencyFile>false</GenerateDependencyFile>
	<RestoreSources>.</RestoreSources>
</PropertyGroup></Project>`

// compileCSharp compiles all that is below dir with the body of a Main method, and returns the assembly.
func compileCSharp(t *testing.T, dir, main string) string {
	config, err := os.ReadFile(filepath.Join(dotnettest.Dir(t), "runtimeconfig.json"))
	require.NoError(t, err)
	write(t, filepath.Join(dir, "Game.csproj"), strictProject)
	write(t, filepath.Join(dir, "Main.cs"), "class Program { static void Main(string[] args) {\n"+main+"\n} }")
	assembly := dotnettest.Build(t, filepath.Join(dir, "Game.csproj"))
	write(t, filepath.Join(filepath.Dir(assembly), "Game.runtimeconfig.json"), string(config))
	return assembly
}

func generateCSharp(t *testing.T, out string, args ...string) {
	code, _, stderr := duskgen(append([]string{"--lang", "csharp", "--out", out}, args...)...)
	require.Zero(t, code, stderr)
}

// addCSharp gives an exchange an assembly with the code of each schema, in its pair's namespace.
func addCSharp(t *testing.T, exchangeDir string, schemas map[string]string) {
	client := dotnettest.Dir(t)
	dir := t.TempDir()
	for name, file := range schemas {
		generateCSharp(t, dir, "--package", "Pairs."+name, file)
		require.NoError(t, os.Rename(filepath.Join(dir, filepath.Base(file)+".cs"), filepath.Join(dir, name+".dusk.cs")))
	}
	for _, file := range []string{"Check.cs", "KindRoundTrip.cs", "Retype.cs"} {
		source, err := os.ReadFile(filepath.Join(client, "tests", file))
		require.NoError(t, err)
		write(t, filepath.Join(dir, file), "#nullable enable\n"+string(source))
	}
	assembly := compileCSharp(t, dir, `var protocol = DuskMsg.Tests.Retype.ProtocolIn(typeof(Program).Assembly, args[0]);
		DuskMsg.Tests.KindRoundTrip.Run(protocol);
		DuskMsg.Tests.Retype.Run(protocol);`)
	require.NoError(t, os.CopyFS(filepath.Join(exchangeDir, "csharp"), os.DirFS(filepath.Dir(assembly))))
}

func TestCSharpTakesAwkwardNames(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "empty.dusk"), "protocol empty\n")
	generateCSharp(t, dir, filepath.Join(dir, "empty.dusk"))
	generateCSharp(t, dir, "--package", "namespace.class", "testdata/awkward.dusk")
	generateCSharp(t, dir, "testdata/reserved.dusk")
	require.FileExists(t, filepath.Join(dir, "duskmsg", "DuskMsg.asmdef"))

	// A game's own types in the global namespace hide nothing from the runtime or the code.
	write(t, filepath.Join(dir, "Own.cs"), "class Pool {} class Message {} class Vector3 {} class Array {} class Task {} class Stream {}")
	assembly := compileCSharp(t, dir, `var type = System_.Messages.Schema;
		var value = type.Decode(type.Encode(new System_.Messages_ { Messages = 7 }).Wire.Span);
		System.Console.Write($"{value.Messages} {value.UnknownFields_} {System_.Constants.GetType_.Length} {new Namespace.Class.Object().Default}");`)
	dotnettest.OnEach(t, func(t *testing.T, runtime dotnettest.Runtime) {
		require.Equal(t, "7 System 4 </script> {", runtime.Run(t, assembly))
	})
}

func TestNamesThatClashInCSharp(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "game.dusk")
	write(t, file, "protocol game\nmessage hit_points = 4 int\nmessage hit__points = 5 int\n")
	code, _, stderr := duskgen("--lang", "csharp", "--out", filepath.Join(dir, "unity"), file)
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "game.dusk:3:9: hit__points becomes HitPoints in C#, and so does hit_points")
	require.NoDirExists(t, filepath.Join(dir, "unity"))
}

func TestOnlyGoTakesItsPackageFromGoGenerate(t *testing.T) {
	t.Setenv("GOPACKAGE", "server")
	t.Chdir(t.TempDir())
	write(t, "game.dusk", "protocol game\n")
	generateCSharp(t, "unity", "game.dusk")
	require.Contains(t, read(t, "unity/game.dusk.cs"), "\nnamespace Game\n")

	code, _, stderr := duskgen("game.dusk")
	require.Zero(t, code, stderr)
	require.Contains(t, read(t, "game.dusk.go"), "\npackage server\n")
}

func TestWrongCallsAboutCSharp(t *testing.T) {
	for _, flag := range []string{"--fuzz", "--package=my-game"} {
		code, _, _ := duskgen("--lang", "csharp", flag, "--out", t.TempDir(), "testdata/arena.dusk")
		require.Equal(t, 2, code)
	}
}
