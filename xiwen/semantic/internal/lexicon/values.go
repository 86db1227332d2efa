package lexicon

import (
	"maps"
	"slices"

	"github.com/sluice/sluice/internal/lazy"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// MaxAtoms is the length of the longest phrase that is looked up.
const MaxAtoms = 48

// Value is a value as a column stores it.
type Value struct {
	Column *layer.Column
	Text   string
}

// Values does not change once it is built.
type Values struct {
	// Of holds each synced column's values.
	Of    map[*layer.Column][]string
	byKey map[string][]Value
}

var (
	place = lazy.Regexp(`^(\p{Han}{2,}?)(?:省|市|特别行政区|(?:壮族|回族|维吾尔)?自治区)$`)
	sexes = map[string][]string{
		"男": {"男性", "男士", "male", "men"}, "男性": {"男"}, "male": {"男", "男性", "men"},
		"女": {"女性", "女士", "female", "women"}, "女性": {"女"}, "female": {"女", "女性", "women"},
	}
)

// NewValues indexes stored values, under their own text, the layer's aliases
// for them, and the usual short forms.
func NewValues(l *layer.Layer, stored map[*layer.Column][]string) *Values {
	size := 0
	for _, texts := range stored {
		size += len(texts)
	}
	v := &Values{stored, make(map[string][]Value, size)}
	for _, t := range l.Tables {
		for _, c := range t.Columns {
			for _, text := range stored[c] {
				key, value := phrase.Key(text), Value{c, text}
				v.add(value, key)
				v.add(value, sexes[key]...)
				if phrase.IsHan(key) {
					if m := place().FindStringSubmatch(key); m != nil {
						v.add(value, m[1], m[1]+"地区", key+"地区")
					}
				}
			}
			for _, text := range slices.Sorted(maps.Keys(c.ValueAlias)) {
				for _, name := range append([]string{text}, c.ValueAlias[text]...) {
					v.add(Value{c, text}, phrase.Key(name))
				}
			}
		}
	}
	return v
}

func (v *Values) add(value Value, keys ...string) {
	for _, key := range keys {
		list := v.byKey[key]
		own := len(list) // where this column's values start
		for own > 0 && list[own-1].Column == value.Column {
			own--
		}
		if !slices.Contains(list[own:], value) {
			v.byKey[key] = append(list, value)
		}
	}
}

// Lookup returns the values that a key may mean. The caller must not change them.
func (v *Values) Lookup(key string) []Value { return v.byKey[key] }
