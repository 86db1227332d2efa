package layer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/sluice/sluice/internal/lazy"
)

// Version is the newest version of the file's format. A file that states none has version 1.
const Version = 1

// File is the stored form: Xiwen's meta_config.yaml, and optional additions.
type File struct {
	Version  int            `yaml:"version,omitempty"`
	Tables   []FileTable    `yaml:"tables"`
	Joins    []FileJoin     `yaml:"joins"`
	Metrics  []FileMetric   `yaml:"metrics,omitempty"`
	Verified []FileVerified `yaml:"verified,omitempty"`
}

// FileTable is an item of tables.
type FileTable struct {
	Name        Text         `yaml:"name"`
	Role        Text         `yaml:"role,omitempty"`
	Description string       `yaml:"description,omitempty"`
	Alias       Texts        `yaml:"alias,omitempty"`
	Time        Text         `yaml:"time,omitempty"`
	Columns     []FileColumn `yaml:"columns"`
}

// FileColumn is an item of columns.
type FileColumn struct {
	Name        Text             `yaml:"name"`
	Role        Text             `yaml:"role,omitempty"`
	Description string           `yaml:"description,omitempty"`
	Alias       Texts            `yaml:"alias,omitempty"`
	Sync        bool             `yaml:"sync,omitempty"`
	TimeFormat  Text             `yaml:"timeFormat,omitempty"`
	ValueAlias  map[string]Texts `yaml:"valueAlias,omitempty"`
}

// FileJoin is an item of joins.
type FileJoin struct {
	From Texts `yaml:"from"`
	To   Texts `yaml:"to"`
}

// FileMetric is an item of metrics.
type FileMetric struct {
	Name            Text   `yaml:"name"`
	Description     string `yaml:"description,omitempty"`
	Alias           Texts  `yaml:"alias,omitempty"`
	RelevantColumns Texts  `yaml:"relevant_columns,omitempty"`
	Expr            Text   `yaml:"expr,omitempty"`
	Filter          Text   `yaml:"filter,omitempty"`
	Time            Text   `yaml:"time,omitempty"`
}

// FileVerified is an item of verified.
type FileVerified struct {
	Question Texts `yaml:"question"`
	SQL      Text  `yaml:"sql"`
}

// Text is a scalar that knows its line.
type Text struct {
	Value string
	Line  int
}

// UnmarshalYAML takes any scalar as it is written.
func (t *Text) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind != yaml.ScalarNode {
		return fmt.Errorf("line %d: expected one value, not a list or a mapping", n.Line)
	}
	*t = Text{n.Value, n.Line}
	return nil
}

// MarshalYAML writes the value alone.
func (t Text) MarshalYAML() (any, error) { return t.Value, nil }

// Texts is a list, or one scalar in place of a list of one.
type Texts []Text

// UnmarshalYAML takes either form.
func (t *Texts) UnmarshalYAML(n *yaml.Node) error {
	if n.Kind == yaml.SequenceNode {
		return n.Decode((*[]Text)(t))
	}
	*t = make(Texts, 1)
	return n.Decode(&(*t)[0])
}

// MarshalYAML writes the shorter form.
func (t Texts) MarshalYAML() (any, error) {
	if len(t) == 1 {
		return t[0].Value, nil
	}
	return t.values(), nil
}

func (t Texts) values() []string {
	var values []string
	for _, text := range t {
		if strings.TrimSpace(text.Value) != "" {
			values = append(values, text.Value)
		}
	}
	return values
}

var (
	unknownKey = lazy.Regexp(`field (.*) not found in type .*`)
	wrongType  = lazy.Regexp("cannot unmarshal .* into (.*)")
)

func decode(data []byte) (File, error) {
	var f File
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(&f)
	if f.Version < 0 || f.Version > Version {
		return f, fmt.Errorf("the layer has version %d, and this release reads up to version %d", f.Version, Version)
	}
	if typed, ok := errors.AsType[*yaml.TypeError](err); ok {
		var p problems
		for _, text := range typed.Errors {
			p.add(errors.New(wrongType().ReplaceAllStringFunc(unknownKey().ReplaceAllString(text, `unknown key "$1"`), expected)))
		}
		return f, p.err()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return f, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if next := new(yaml.Node); decoder.Decode(next) == nil && next.Content[0].Tag != "!!null" {
		return f, fmt.Errorf("line %d: a layer is one YAML document", next.Line)
	}
	return f, nil
}

func expected(complaint string) string {
	switch goType := wrongType().FindStringSubmatch(complaint)[1]; {
	case goType == "bool":
		return "expected true or false"
	case goType == "int":
		return "expected a whole number"
	case goType == "string":
		return "expected text"
	case strings.HasPrefix(goType, "[]"):
		return "expected a list"
	default:
		return "expected a mapping"
	}
}

// Encode writes the file with each column and join on one line.
func (f File) Encode() ([]byte, error) {
	var root yaml.Node
	if err := root.Encode(f); err != nil {
		return nil, err
	}
	var inline func(n *yaml.Node)
	inline = func(n *yaml.Node) {
		for i, child := range n.Content {
			if key := n.Content[max(i-1, 0)].Value; key == "columns" || key == "joins" {
				for _, item := range child.Content {
					item.Style = yaml.FlowStyle
				}
			}
			inline(child)
		}
	}
	inline(&root)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&root), encoder.Close())
	return out.Bytes(), err
}

// problems collects a file's faults, so that several can be mended at once.
type problems []error

func (p *problems) add(err error) { *p = append(*p, err) }

func (p *problems) at(line int, format string, args ...any) {
	p.add(fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...)))
}

func (p *problems) err() error {
	const most = 20
	if len(*p) > most {
		return errors.Join(append((*p)[:most:most], fmt.Errorf("and %d more", len(*p)-most))...)
	}
	return errors.Join(*p...)
}
