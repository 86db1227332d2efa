// Package parse reads a question in Chinese or English as a metric query, by rules.
//
// It divides the question into known words, tries every sense of each, and
// answers only if exactly one query accounts for them all. A word that no rule
// uses, or a second reading, makes it decline.
package parse

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/semantic/internal/compile"
	"github.com/sluice/sluice/xiwen/semantic/internal/layer"
	"github.com/sluice/sluice/xiwen/semantic/internal/lexicon"
	"github.com/sluice/sluice/xiwen/semantic/internal/phrase"
)

// Parser reads questions about one layer.
type Parser struct {
	Names  lexicon.Names
	Values *lexicon.Values
	// Kind returns the family of a column's type.
	Kind func(*layer.Column) compile.Kind
	// Today is the day that relative dates start from.
	Today time.Time
}

// Decline is why a question has no certain reading.
type Decline struct {
	Reason string
	// Unknown says that it has words that are not in the layer.
	Unknown bool
}

func decline(format string, args ...any) *Decline {
	return &Decline{Reason: fmt.Sprintf(format, args...)}
}

// Limits on the work for one question.
const (
	maxAtoms    = 200
	maxReadings = 512
)

// Parse returns either the query that a question asks for, or why it cannot tell.
func (p Parser) Parse(question string) (xiwen.MetricQuery, *Decline) {
	text := phrase.Split(question)
	if len(text.Atoms) > maxAtoms {
		return xiwen.MetricQuery{}, decline("it is too long to read by rule")
	}
	words := p.newLattice(text)
	if unknown := words.unknown(text); unknown != nil {
		for i, stretch := range unknown {
			unknown[i] = strconv.Quote(stretch)
		}
		return xiwen.MetricQuery{}, &Decline{"the layer has nothing called " + strings.Join(slices.Compact(unknown), " or "), true}
	}
	words.narrow()

	var found *reading
	var failure, conflict *Decline
	tried, furthest := 0, -1
	words.walk(0, nil, func(tokens []token) bool {
		r := &reading{kindOf: p.Kind}
		switch progress, why := r.read(tokens); {
		case why != nil && progress > furthest:
			failure, furthest = why, progress
		case why != nil:
		case r.doubt != nil:
			conflict = r.doubt
		case found == nil:
			found = r
		case !reflect.DeepEqual(found.query, r.query):
			conflict = ambiguity(found.tokens, r.tokens)
		}
		if tried++; tried > maxReadings {
			conflict = decline("too many of its words have more than one meaning")
		}
		return conflict == nil
	})
	if found == nil || conflict != nil {
		return xiwen.MetricQuery{}, cmp.Or(conflict, failure)
	}
	return found.query, nil
}

func ambiguity(a, b []token) *Decline {
	for i := range min(len(a), len(b)) {
		if one, other := a[i].meaning(), b[i].meaning(); a[i].text == b[i].text && one != other {
			return decline("%q could be %s or %s", a[i].text, one, other)
		}
	}
	return decline("it can be read in more than one way")
}

func (t *token) meaning() string {
	switch t.kind {
	case metric:
		return "the metric " + t.metric.Name
	case column:
		return "the column " + t.column.String()
	case value:
		return fmt.Sprintf("the value %q of %s", t.value, t.column)
	default:
		return "an ordinary word"
	}
}
