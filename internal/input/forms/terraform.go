package forms

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/yarndoc/yarndoc/internal/input/source"
)

// parseTerraform reads what is written out in a file, and evaluates nothing.
func parseTerraform(f *source.File) (source.Value, error) {
	if err := checkProgram(f); err != nil {
		return list(), err
	}
	text := []byte(f.Text)
	tokens, _ := hclsyntax.LexConfig(text, "", hcl.InitialPos) // The parser reports its faults.
	if nestingMarks(tokens) > maxNesting {
		return list(), pastLimit(f, "%d brackets and prefix operators", maxNesting)
	}
	file, faults := hclsyntax.ParseConfig(withMapsAssigned(text, tokens), f.Path, hcl.InitialPos)
	for _, fault := range faults {
		if fault.Severity == hcl.DiagError && fault.Subject != nil {
			return list(), &source.Error{Origin: f.Origin(fault.Subject.Start.Byte), Cause: "not valid Terraform: " + strings.ToLower(fault.Summary)}
		}
	}
	body, _ := file.Body.(*hclsyntax.Body)
	return list(terraform{f}.body(body)), nil
}

func nestingMarks(tokens hclsyntax.Tokens) (count int) {
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace, hclsyntax.TokenTemplateInterp,
			hclsyntax.TokenTemplateControl, hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenQuestion:
			count++
		default:
		}
	}
	return count
}

// withMapsAssigned rewrites each `name { "key" = … }`, which is a map to Terraform
// 0.11 and a fault to its successors, as `name={ "key" = … }`. No byte moves.
func withMapsAssigned(text []byte, tokens hclsyntax.Tokens) []byte {
	var braces []int
	for i, token := range tokens {
		switch {
		case token.Type == hclsyntax.TokenOBrace:
			braces = append(braces, i)
		case len(braces) == 0:
		case token.Type == hclsyntax.TokenCBrace:
			braces = braces[:len(braces)-1]
		case token.Type == hclsyntax.TokenEqual && tokens[i-1].Type == hclsyntax.TokenCQuote:
			brace := braces[len(braces)-1]
			before := tokens[brace].Range.Start.Byte - 1
			if brace > 0 && tokens[brace-1].Type == hclsyntax.TokenIdent && text[before] == ' ' {
				text[before] = '='
			}
		}
	}
	return text
}

type terraform struct{ *source.File }

func (t terraform) body(b *hclsyntax.Body) source.Value {
	v := source.Value{Shape: source.Mapping}
	for _, a := range b.Attributes {
		m := t.value(a.Expr)
		m.Name, m.NameAt = a.Name, t.Origin(a.NameRange.Start.Byte)
		v.Members = append(v.Members, m)
	}
	slices.SortFunc(v.Members, func(a, b source.Value) int { return a.NameAt.Line - b.NameAt.Line })
	for _, block := range b.Blocks {
		m := t.body(block.Body)
		m.Name = block.Type
		if len(block.Labels) > 0 {
			m.Name = strings.Join(block.Labels, ".")
		}
		v.Members = append(v.Members, m)
	}
	return v
}

func (t terraform) value(e hclsyntax.Expression) source.Value {
	v := source.Value{Shape: source.Computed, At: t.Origin(e.Range().Start.Byte)}
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		if isFarOut(e.Val) {
			break
		}
		v.Shape = source.Null
		if text, err := convert.Convert(e.Val, cty.String); err == nil && !text.IsNull() {
			v.Shape, v.Text = source.Scalar, text.AsString()
		}
	case *hclsyntax.TemplateExpr:
		v.Shape, v.Inner = source.Scalar, t.text(e)
		if v.Inner.Text != "" {
			v.Text, v.At = v.Inner.Text, v.Inner.Origin(0)
		}
	case *hclsyntax.TupleConsExpr:
		v.Shape = source.List
		for _, item := range e.Exprs {
			v.Members = append(v.Members, t.value(item))
		}
	case *hclsyntax.ObjectConsExpr:
		v.Shape = source.Mapping
		for _, item := range e.Items {
			key, m := t.value(item.KeyExpr), t.value(item.ValueExpr)
			m.Name, m.NameAt = cmp.Or(key.Text, placeholder), key.At
			v.Members = append(v.Members, m)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if word := hcl.ExprAsKeyword(e.Wrapped); word != "" {
			return source.Value{Shape: source.Scalar, Text: word, At: v.At}
		}
		return t.value(e.Wrapped)
	case *hclsyntax.ParenthesesExpr:
		return t.value(e.Expression)
	case *hclsyntax.ConditionalExpr:
		v.Members = []source.Value{t.value(e.TrueResult), t.value(e.FalseResult)}
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "jsonencode" && len(e.Args) == 1 {
			return t.value(e.Args[0])
		}
		if e.Name == "merge" {
			return t.merged(e)
		}
		// The arguments of concat and the like may hold settings.
		for _, arg := range e.Args {
			v.Members = append(v.Members, t.value(arg))
		}
	}
	return v
}

// merged joins the maps that are written out. Any other adds a key that is not known.
func (t terraform) merged(call *hclsyntax.FunctionCallExpr) source.Value {
	v := source.Value{Shape: source.Mapping, At: t.Origin(call.Range().Start.Byte)}
	for _, arg := range call.Args {
		m := t.value(arg)
		if m.Shape == source.Mapping {
			v.Members = append(v.Members, m.Members...)
		} else {
			v.Members = append(v.Members, source.Value{Shape: source.Computed, Name: placeholder, At: m.At})
		}
	}
	return v
}

// text joins a string or a here-document, with a placeholder for each ${}.
func (t terraform) text(e *hclsyntax.TemplateExpr) *source.File {
	var b source.Builder
	for _, part := range e.Parts {
		at := source.Span{Start: part.Range().Start.Byte, End: part.Range().End.Byte}
		literal, ok := part.(*hclsyntax.LiteralValueExpr)
		if !ok || literal.Val.Type() != cty.String {
			b.AddAt("${computed}", t.Origin(at.Start))
			continue
		}
		// Only indentation and escapes differ from what is written.
		for line := range strings.Lines(literal.Val.AsString()) {
			if i := strings.Index(t.Slice(at), line); i >= 0 {
				b.Copy(t.File, source.Span{Start: at.Start + i, End: at.Start + i + len(line)})
				at.Start += i + len(line)
			} else {
				b.AddAt(line, t.Origin(at.Start))
			}
		}
	}
	return b.File(t.Path)
}

// isFarOut is true of a number such as 1e99999999, whose digits would take minutes to write out.
func isFarOut(v cty.Value) bool {
	if v.Type() != cty.Number {
		return false
	}
	const mostBits = 1024
	exponent := v.AsBigFloat().MantExp(nil)
	return exponent > mostBits || exponent < -mostBits
}
