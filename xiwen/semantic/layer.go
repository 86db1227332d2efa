package semantic

import (
	"fmt"
	"io"
	"os"

	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
)

// Layer describes a database in business terms: its tables, joins and metrics.
// It is read from YAML, which may be Xiwen's own meta_config.yaml.
type Layer struct{ model *layer.Layer }

// ParseLayer reads a layer from YAML or JSON. Each fault in its error names a line.
func ParseLayer(data []byte) (*Layer, error) {
	model, err := layer.Parse(data)
	if err != nil {
		return nil, err
	}
	return &Layer{model}, nil
}

// LoadLayer reads a layer from a file.
func LoadLayer(path string) (*Layer, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, layer.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	l, err := ParseLayer(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return l, nil
}

// String counts what the layer has.
func (l *Layer) String() string {
	m := l.model
	return fmt.Sprintf("tables: %d, joins: %d, metrics: %d, verified questions: %d", len(m.Tables), len(m.Joins), len(m.Metrics), len(m.Verified))
}
