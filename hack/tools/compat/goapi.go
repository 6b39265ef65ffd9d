package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/capz-sluice/sluice"

// captureGoAPI returns the export data of every package that another module can import.
func captureGoAPI(root string) ([]byte, error) {
	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes}, "./...")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 {
		return nil, errors.New("the packages do not compile")
	}
	var importable []*types.Package
	for _, p := range loaded {
		if p.Name != "main" && !isInternal(p.PkgPath) && len(p.GoFiles) > 0 {
			importable = append(importable, p.Types)
		}
	}
	slices.SortFunc(importable, func(a, b *types.Package) int { return strings.Compare(a.Path(), b.Path()) })
	var data bytes.Buffer
	zipped := gzip.NewWriter(&data)
	// An empty file set leaves out the positions, and with them the paths of the machine that recorded.
	err = errors.Join(gcexportdata.WriteBundle(zipped, token.NewFileSet(), importable), zipped.Close())
	return data.Bytes(), err
}

func isInternal(path string) bool {
	return strings.HasPrefix(path, modulePath+"/") && slices.Contains(strings.Split(path, "/"), "internal")
}

func compareGoAPI(released, current []byte) ([]finding, error) {
	before, err := readGoAPI(released)
	if err != nil {
		return nil, err
	}
	after, err := readGoAPI(current)
	if err != nil {
		return nil, err
	}
	var findings []finding
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible {
			findings = append(findings, finding{text: change.Message})
		}
	}
	slices.SortFunc(findings, func(a, b finding) int { return strings.Compare(a.text, b.text) })
	return findings, nil
}

// readGoAPI gives all internal packages the same path. No user can import them, so a type of theirs
// in a public signature may move to another one, as long as it keeps its name.
func readGoAPI(data []byte) (*apidiff.Module, error) {
	zipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	mentioned := map[string]*types.Package{}
	importable, err := gcexportdata.ReadBundle(zipped, token.NewFileSet(), mentioned)
	if err != nil {
		return nil, err
	}
	for path, p := range mentioned {
		if isInternal(path) {
			// In place, since the package's types point to it. Of another package, apidiff reads only the path.
			*p = *types.NewPackage(modulePath+"/internal", p.Name())
		}
	}
	return &apidiff.Module{Path: modulePath, Packages: importable}, nil
}
