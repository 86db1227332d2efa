//go:build !linux && !darwin

package catalog

import "io/fs"

// changeTime is not known here, which leaves a file's size and modification time.
func changeTime(fs.FileInfo) int64 { return 0 }
