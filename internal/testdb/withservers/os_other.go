//go:build unix && !linux

package main

import "syscall"

const postgresLocale = "en_US.UTF-8"

// dieWithParent does nothing, because only Linux has a parent-death signal.
func dieWithParent(*syscall.SysProcAttr) {}
