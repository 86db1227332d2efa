//go:build unix && !linux

package stdio

import "syscall"

// endWithHost leaves it to the child to notice that its input has closed.
func endWithHost(*syscall.SysProcAttr) {}
