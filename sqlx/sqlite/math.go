package sqlite

import (
	"database/sql/driver"
	"errors"
	"maps"
	"math"
	"strings"
	"sync"

	"github.com/mattn/go-sqlite3"

	"github.com/sluice/sluice/internal/dbsql"
	"github.com/sluice/sluice/sqlx/sqlite/internal/native"
)

// The driver has SQLite's math functions only under a build tag. These follow
// them: the result is NULL for an argument that is not a number or is outside the domain.

var listUnaryFunctions = sync.OnceValue(func() map[string]func(float64) float64 {
	functions := map[string]func(float64) float64{
		"sqrt":    math.Sqrt,
		"degrees": func(x float64) float64 { return x * (180 / math.Pi) },
		"radians": func(x float64) float64 { return x * (math.Pi / 180) },
	}
	maps.Copy(functions, native.UnaryFunctions)
	for name, nameInC := range map[string]string{"ln": "log", "log": "log10", "log10": "log10", "log2": "log2"} {
		logarithm := native.UnaryFunctions[nameInC]
		functions[name] = func(x float64) float64 {
			if x <= 0 {
				return math.NaN()
			}
			return logarithm(x)
		}
	}
	return functions
})

var binaryFunctions = map[string]func(x, y float64) float64{
	"atan2": native.BinaryFunctions["atan2"], "pow": native.BinaryFunctions["pow"], "power": native.BinaryFunctions["pow"], "mod": math.Mod,
	"log": func(base, x float64) float64 {
		if base <= 1 || x <= 0 {
			return math.NaN()
		}
		return native.UnaryFunctions["log"](x) / native.UnaryFunctions["log"](base)
	},
}

// roundingFunctions return an integer as it is.
var roundingFunctions = map[string]func(float64) float64{"ceil": math.Ceil, "ceiling": math.Ceil, "floor": math.Floor, "trunc": math.Trunc}

func registerMathFunctions(c *sqlite3.SQLiteConn) error {
	err := c.RegisterFunc("pi", func() float64 { return math.Pi }, true)
	// SQLite turns a result of NaN into NULL.
	for name, f := range listUnaryFunctions() {
		err = errors.Join(err, c.RegisterFunc(name, func(x driver.Value) float64 { return f(toFloat(x)) }, true))
	}
	for name, f := range binaryFunctions {
		err = errors.Join(err, c.RegisterFunc(name, func(x, y driver.Value) float64 {
			if a, b := toFloat(x), toFloat(y); !math.IsNaN(a) && !math.IsNaN(b) {
				return f(a, b)
			}
			return math.NaN()
		}, true))
	}
	for name, f := range roundingFunctions {
		err = errors.Join(err, c.RegisterFunc(name, func(x driver.Value) driver.Value {
			if n, isInteger := toNumber(x).(int64); isInteger {
				return n
			}
			return f(toFloat(x))
		}, true))
	}
	return err
}

// toNumber converts text that spells a number, and returns any other value as it is.
func toNumber(v driver.Value) driver.Value {
	text, isText := v.(string)
	if !isText {
		return v
	}
	if number, isNumber := dbsql.ParseNumeral(strings.TrimSpace(text)); isNumber {
		return dbsql.ConvertNumber(number)
	}
	return v
}

// toFloat returns NaN for a value that is not a number.
func toFloat(v driver.Value) float64 {
	switch n := toNumber(v).(type) {
	case int64:
		return float64(n)
	case float64:
		return n
	default:
		return math.NaN()
	}
}
