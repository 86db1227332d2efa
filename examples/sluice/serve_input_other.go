//go:build !linux

package main

import "io"

// polled returns in as it is, since polling it has been measured only on Linux.
func polled(in io.Reader) (_ io.Reader, restore func()) { return in, func() {} }
