package reruns

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/internal/engine/failure"
	"github.com/yarndoc/yarndoc/internal/testkit/testenv"
)

// advising are the packages in which every fix is made by measure.Fix.
var advising = []string{"job/sparkjob", "job/mrjob", "cache"}

// kind is one such call.
type kind struct {
	place, format string
	pattern       *regexp.Regexp
	// detail is higher for a format that fewer texts fit.
	detail int
}

var verb = regexp.MustCompile(`%(\.0f|[sdg])`)

func newKind(place, format string) kind {
	k := kind{place: place, format: format, detail: len(verb.ReplaceAllString(format, ""))}
	pattern := verb.ReplaceAllStringFunc(strings.ReplaceAll(regexp.QuoteMeta(format), `%\.0f`, "%d"), func(v string) string {
		if v == "%s" {
			return ".+"
		}
		k.detail++
		return `[\d.]+`
	})
	// A setting may be offered before it, and more may be said after it.
	k.pattern = regexp.MustCompile(`(?i)^(Set .+, or )?` + pattern)
	return k
}

func kindsInTheSource(t *testing.T) (kinds []kind) {
	t.Helper()
	files := token.NewFileSet()
	for _, dir := range advising {
		paths, _ := filepath.Glob(filepath.Join(testenv.Root(t), "internal", "command", dir, "*.go"))
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(files, path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			ast.Inspect(file, func(node ast.Node) bool {
				switch n := node.(type) {
				case *ast.KeyValueExpr:
					if named(n.Key, "Summary") {
						t.Errorf("%s: make this fix with measure.Fix, so that it is held to a rerun", files.Position(n.Pos()))
					}
				case *ast.CallExpr:
					if call, ok := n.Fun.(*ast.SelectorExpr); ok && named(call.X, "measure") && named(call.Sel, "Fix") {
						kinds = append(kinds, newKind(files.Position(n.Pos()).String(), literal(t, files, n.Args[0])))
					}
				}
				return true
			})
		}
	}
	return kinds
}

func named(e ast.Expr, name string) bool {
	id, ok := e.(*ast.Ident)
	return ok && id.Name == name
}

func literal(t *testing.T, files *token.FileSet, e ast.Expr) string {
	t.Helper()
	lit, ok := e.(*ast.BasicLit)
	if !ok {
		t.Fatalf("%s: the format of a fix must be one string", files.Position(e.Pos()))
	}
	text, _ := strconv.Unquote(lit.Value)
	return text
}

// kindOf gives the place of the call that best fits a fix, or nothing.
func kindOf(kinds []kind, summary string) string {
	var best kind
	for _, k := range kinds {
		if k.detail > best.detail && k.pattern.MatchString(summary) {
			best = k
		}
	}
	return best.place
}

func TestEveryKindOfAdviceHasARerun(t *testing.T) {
	kinds, followed := kindsInTheSource(t), map[string]bool{}
	if len(kinds) < 50 {
		t.Fatalf("only %d kinds were found", len(kinds))
	}
	for _, p := range pairs {
		before := open(t, p.run)
		if place := kindOf(kinds, p.advice(t, before).Summary); place != "" {
			followed[place] = true
		} else if p.rule == "job-failed" {
			followed[before.Cause] = true
		}
	}
	for _, k := range kinds {
		if !followed[k.place] {
			t.Errorf("%s: no rerun follows %q; record one, or make it a note", k.place, k.format)
		}
	}
	if count := fmt.Sprintf("Each of the %d kinds of fix", len(kinds)); !strings.Contains(manual(t), count) {
		t.Errorf("docs/accuracy.md does not say %q", count)
	}
	for _, c := range failure.Classes() {
		if c.Followed != followed[c.Name] {
			t.Errorf("the advice for %s is marked as followed: %v; it has a rerun: %v", c.Name, c.Followed, followed[c.Name])
		}
	}
}
