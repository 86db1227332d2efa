package native

// #cgo LDFLAGS: -lm
// #include <math.h>
import "C"

// These are the functions that other builds of SQLite call. Package math differs
// in the last digit, so that floor(log10(1000)) would be 2, and an index on an
// expression would not match the one that another program built.

// UnaryFunctions has the C library's functions of one argument, by their names in C.
var UnaryFunctions = map[string]func(float64) float64{
	"acos":  func(x float64) float64 { return float64(C.acos(C.double(x))) },
	"acosh": func(x float64) float64 { return float64(C.acosh(C.double(x))) },
	"asin":  func(x float64) float64 { return float64(C.asin(C.double(x))) },
	"asinh": func(x float64) float64 { return float64(C.asinh(C.double(x))) },
	"atan":  func(x float64) float64 { return float64(C.atan(C.double(x))) },
	"atanh": func(x float64) float64 { return float64(C.atanh(C.double(x))) },
	"cos":   func(x float64) float64 { return float64(C.cos(C.double(x))) },
	"cosh":  func(x float64) float64 { return float64(C.cosh(C.double(x))) },
	"exp":   func(x float64) float64 { return float64(C.exp(C.double(x))) },
	"log":   func(x float64) float64 { return float64(C.log(C.double(x))) },
	"log10": func(x float64) float64 { return float64(C.log10(C.double(x))) },
	"log2":  func(x float64) float64 { return float64(C.log2(C.double(x))) },
	"sin":   func(x float64) float64 { return float64(C.sin(C.double(x))) },
	"sinh":  func(x float64) float64 { return float64(C.sinh(C.double(x))) },
	"tan":   func(x float64) float64 { return float64(C.tan(C.double(x))) },
	"tanh":  func(x float64) float64 { return float64(C.tanh(C.double(x))) },
}

// BinaryFunctions has those of two arguments.
var BinaryFunctions = map[string]func(x, y float64) float64{
	"atan2": func(x, y float64) float64 { return float64(C.atan2(C.double(x), C.double(y))) },
	"pow":   func(x, y float64) float64 { return float64(C.pow(C.double(x), C.double(y))) },
}
