package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
)

// config is the configuration file. To add a source, write its section in a
// file of its own and give it a field here. Sections open in this order.
type config struct {
	Audit *auditSettings `yaml:"audit"`

	SQL        *sqlSection        `yaml:"sql"`
	MaxCompute *maxComputeSection `yaml:"maxcompute"`
	Xiwen      *xiwenSection      `yaml:"xiwen"`
	TableRAG   *tableragSection   `yaml:"tablerag"`
}

// section is one source's settings.
type section interface {
	// open adds the source's tools, checks and closers to h. A source that is
	// down is not an error. An error names its key and quotes no value that may
	// be a secret.
	open(ctx context.Context, h *host) error
}

// sections returns those that are present.
func (c *config) sections() []section {
	var present []section
	for _, field := range reflect.ValueOf(c).Elem().Fields() {
		if s, ok := reflect.TypeAssert[section](field); ok && !field.IsNil() {
			present = append(present, s)
		}
	}
	return present
}

func readConfig(path string) (*config, error) {
	if !isPath(path) {
		return nil, errors.New("--config takes a file; for a database's URL, use --db")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &config{}
	if err := decodeYAML(data, c); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}
