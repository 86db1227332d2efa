//go:build !linux && !darwin

package catalog

func limitFileSize() {}
