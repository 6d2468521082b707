// Type-checks the Go distribution under ROOT/src, with its tests, as built for linux/amd64 without cgo.
// Prints, as JSON, every identifier that names a function or may do so.
package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

type use struct {
	Name      string `json:"name"`
	Place     string `json:"place"`
	CallPlace string `json:"callPlace,omitempty"`
	Target    string `json:"target,omitempty"`
	IsOpen    bool   `json:"isOpen,omitempty"`
	IsMethod  bool   `json:"isMethod,omitempty"`
}

type output struct {
	Version    string   `json:"version"`
	Judged     []string `json:"judged"`
	TypeErrors int      `json:"typeErrors"`
	Uses       []use    `json:"uses"`
}

type tree struct {
	context  build.Context
	files    *token.FileSet
	imported map[string]*types.Package // by folder
	output   output
}

// importer resolves imports within the tree. An external test sees its package with that package's own tests.
type importer struct {
	tree      *tree
	underTest *types.Package
}

func (i importer) Import(path string) (*types.Package, error) { return i.ImportFrom(path, "", 0) }

func (i importer) ImportFrom(path, from string, _ types.ImportMode) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	t := i.tree
	found, err := t.context.Import(path, from, build.FindOnly)
	if err != nil {
		return nil, err
	}
	if i.underTest != nil && i.underTest.Path() == found.ImportPath {
		return i.underTest, nil
	}
	if t.imported[found.Dir] == nil {
		if found, err = t.context.ImportDir(found.Dir, 0); err != nil {
			return nil, err
		}
		t.imported[found.Dir] = t.check(found.ImportPath, t.parse(found.Dir, found.GoFiles), nil, nil)
	}
	return t.imported[found.Dir], nil
}

func (t *tree) parse(folder string, names []string) (files []*ast.File) {
	for _, name := range names {
		file, err := parser.ParseFile(t.files, filepath.Join(folder, name), nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		files = append(files, file)
	}
	return files
}

// check reads only declarations when info is nil. Errors are counted: what they leave unresolved is reported as open.
func (t *tree) check(path string, files []*ast.File, underTest *types.Package, info *types.Info) *types.Package {
	config := types.Config{
		Importer:         importer{t, underTest},
		Sizes:            types.SizesFor("gc", t.context.GOARCH),
		IgnoreFuncBodies: info == nil,
		Error: func(error) {
			if info != nil {
				t.output.TypeErrors++
			}
		},
	}
	checked, _ := config.Check(path, t.files, files, info)
	return checked
}

// position ignores //line directives.
func (t *tree) position(pos token.Pos) (path string, line int) {
	at := t.files.PositionFor(pos, false)
	return strings.TrimPrefix(at.Filename, t.context.GOROOT+"/"), at.Line
}

func (t *tree) place(pos token.Pos) string {
	path, line := t.position(pos)
	return fmt.Sprintf("%s:%d", path, line)
}

// calleeName looks through brackets and type arguments.
func calleeName(callee ast.Expr) *ast.Ident {
	switch callee := callee.(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.ParenExpr:
		return calleeName(callee.X)
	case *ast.IndexExpr:
		return calleeName(callee.X)
	case *ast.IndexListExpr:
		return calleeName(callee.X)
	}
	return nil
}

func (t *tree) record(name *ast.Ident, call *ast.CallExpr, object types.Object) {
	found := use{Name: name.Name}
	switch object := object.(type) {
	case nil:
		found.IsOpen = call != nil
	case *types.Var:
		_, holdsFunction := object.Type().Underlying().(*types.Signature)
		found.IsOpen = object.IsField() && holdsFunction
	case *types.Func:
		receiver := object.Type().(*types.Signature).Recv()
		found.IsMethod = receiver != nil
		found.IsOpen = found.IsMethod && types.IsInterface(receiver.Type())
		if !found.IsOpen {
			found.Target = t.place(object.Pos())
		}
	}
	if !found.IsOpen && found.Target == "" {
		return
	}
	found.Place = t.place(name.Pos())
	if call != nil {
		found.CallPlace = t.place(call.Pos())
	}
	t.output.Uses = append(t.output.Uses, found)
}

func (t *tree) judge(path string, files []*ast.File, underTest *types.Package) *types.Package {
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	checked := t.check(path, files, underTest, info)
	for _, file := range files {
		judged, _ := t.position(file.Pos())
		t.output.Judged = append(t.output.Judged, judged)
		calls := map[*ast.Ident]*ast.CallExpr{}
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.CallExpr:
				calls[calleeName(node.Fun)] = node
			case *ast.Ident:
				t.record(node, calls[node], info.Uses[node])
			}
			return true
		})
	}
	return checked
}

func (t *tree) visit(folder string, entry fs.DirEntry, err error) error {
	if err != nil || !entry.IsDir() {
		return err
	}
	// The go command passes over the same folders. "builtin" is documentation.
	name := entry.Name()
	if name == "testdata" || name == "builtin" || name[0] == '_' || name[0] == '.' {
		return fs.SkipDir
	}
	found, err := t.context.ImportDir(folder, 0)
	if _, isEmpty := err.(*build.NoGoError); isEmpty || found.ImportPath == "unsafe" {
		return nil
	}
	if err != nil {
		return err
	}
	withTests := t.judge(found.ImportPath, t.parse(folder, append(found.GoFiles, found.TestGoFiles...)), nil)
	t.judge(found.ImportPath+"_test", t.parse(folder, found.XTestGoFiles), withTests)
	return nil
}

func main() {
	t := &tree{context: build.Default, files: token.NewFileSet(), imported: map[string]*types.Package{}}
	t.context.GOROOT, t.context.GOPATH = os.Args[1], ""
	t.context.GOOS, t.context.GOARCH, t.context.CgoEnabled = "linux", "amd64", false
	t.output.Version = runtime.Version()
	if err := filepath.WalkDir(filepath.Join(t.context.GOROOT, "src"), t.visit); err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(t.output); err != nil {
		log.Fatal(err)
	}
}
