package el

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// This file has JSP 2.0's rules for mixing types, on values with no holes.

func toString(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case bool:
		return strconv.FormatBool(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return javaDouble(v)
	}
	return ""
}

// javaDouble keeps the ".0" that makes ${4096 / 2} no valid memory size.
func javaDouble(f float64) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(strconv.FormatFloat(f, 'g', -1, 64))
	}
	format := byte('f')
	if a := math.Abs(f); a != 0 && (a < 1e-3 || a >= 1e7) {
		format = 'E'
	}
	s, exponent, scientific := strings.Cut(strconv.FormatFloat(f, format, -1, 64), "E")
	if !strings.Contains(s, ".") {
		s += ".0"
	}
	if n, err := strconv.Atoi(exponent); scientific && err == nil {
		s += "E" + strconv.Itoa(n)
	}
	return s
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func toBool(v any) (value, ok bool) {
	return strings.EqualFold(toString(v), "true"), !is[int64](v) && !is[float64](v)
}

func toLong(v any) (int64, bool) {
	if v == nil || v == "" {
		return 0, true
	}
	n, err := strconv.ParseInt(toString(v), 10, 64)
	return n, err == nil
}

func toDouble(v any) (float64, bool) {
	if v == nil || v == "" {
		return 0, true
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(toString(v)), 64)
	return f, err == nil
}

func fractional(v any) bool {
	return is[float64](v) || is[string](v) && strings.ContainsAny(toString(v), ".eE")
}

func operate(op Op, args []any) any {
	switch op {
	case "empty":
		return args[0] == nil || args[0] == ""
	case "!":
		if b, ok := toBool(args[0]); ok {
			return !b
		}
		return failed
	case Negate:
		return arithmetic("-", int64(0), args[0])
	case "+", "-", "*", "/", "%":
		return arithmetic(op, args[0], args[1])
	default:
		return relation(op, args[0], args[1])
	}
}

func arithmetic(op Op, a, b any) any {
	if op == "/" || fractional(a) || fractional(b) {
		x, okX := toDouble(a)
		y, okY := toDouble(b)
		switch {
		case !okX || !okY:
			return failed
		case op == "%":
			return math.Mod(x, y)
		}
		return basic(op, x, y)
	}
	x, okX := toLong(a)
	y, okY := toLong(b)
	switch {
	case !okX || !okY || op == "%" && y == 0:
		return failed
	case op == "%":
		return x % y
	}
	return basic(op, x, y)
}

func basic[N int64 | float64](op Op, x, y N) N {
	switch op {
	case "+":
		return x + y
	case "-":
		return x - y
	case "*":
		return x * y
	default:
		return x / y
	}
}

func relation(op Op, a, b any) any {
	if (a == nil) != (b == nil) {
		return op == "!="
	}
	order, ok := compare(a, b, op == "==" || op == "!=")
	if !ok {
		return failed
	}
	switch op {
	case "==":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	default:
		return order >= 0
	}
}

func compare(a, b any, equality bool) (int, bool) {
	switch {
	case is[float64](a) || is[float64](b):
		x, okX := toDouble(a)
		y, okY := toDouble(b)
		return cmp.Compare(x, y), okX && okY
	case is[int64](a) || is[int64](b):
		x, okX := toLong(a)
		y, okY := toLong(b)
		return cmp.Compare(x, y), okX && okY
	case equality && (is[bool](a) || is[bool](b)):
		a, _ = toBool(a)
		b, _ = toBool(b)
	}
	return strings.Compare(toString(a), toString(b)), true
}
