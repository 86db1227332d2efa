// Package setting checks the adapters' options, in the words of the
// configuration file.
package setting

import "fmt"

// InRange returns an error that names key unless n is from low to high.
func InRange[N int | int64](key string, n, low, high N) error {
	if n < low || n > high {
		return fmt.Errorf("%s must be from %d to %d, not %d", key, low, high, n)
	}
	return nil
}
