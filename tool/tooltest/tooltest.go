// Package tooltest checks that a [tool.Tool] keeps the contract that hosts,
// models and middleware rely on.
//
// Examples are valid arguments, each a JSON object. Every one must succeed the
// first time, and is approved if it asks to be. They run several times, whole
// and spoiled, so give a tool that writes something disposable to write to.
// With no examples, a tool that reads is called with arguments made up from its
// schema, and a tool that may write is never run.
package tooltest

import (
	"errors"
	"fmt"
	"testing"

	"github.com/sluice/sluice/tool"
)

// rules are checked in order. Each explanation completes "a tool must".
var rules = []struct {
	name, explanation string
	check             func(*subject) error
}{
	{"name", "have a name that every model provider accepts", checkName},
	{"description", "say what it does", checkDescription},
	{"input schema", "use only closed objects, single types, typed arrays, string enums and descriptions", checkInput},
	{"results", "return JSON objects that satisfy its output schema, or errors with codes", checkResults},
	{"cut results", "satisfy its output schema when a bound cuts its result", checkCutResults},
	{"bad arguments", "refuse arguments that do not match its input schema", checkBad},
	{"unknown arguments", "refuse keys that it does not know, including a known one in another case", checkUnknown},
	{"repeated arguments", "refuse a repeated key, which a guard could read differently", checkRepeated},
	{"huge arguments", "refuse arguments over 1 MiB or nested over 1,000 deep", checkHuge},
	{"canceled context", "stop, and say why, when its context has ended", checkCanceled},
	{"concurrent calls", "be safe for concurrent use", checkConcurrent},
	{"stable schema", "return the same schema every time", checkStable},
}

// Run checks subject, with a subtest for each rule. Use the race detector.
func Run(t *testing.T, subject tool.Tool, examples ...string) {
	t.Helper()
	s := newSubject(subject, examples)
	for _, rule := range rules {
		t.Run(rule.name, func(t *testing.T) {
			if err := rule.check(s); err != nil {
				t.Errorf("a tool must %s: %v", rule.explanation, err)
			}
		})
	}
}

// Check is [Run] without a test. It returns an error for each rule that subject
// breaks, joined with [errors.Join].
func Check(subject tool.Tool, examples ...string) error {
	s := newSubject(subject, examples)
	var errs []error
	for _, rule := range rules {
		if err := rule.check(s); err != nil {
			errs = append(errs, fmt.Errorf("%s: a tool must %s: %w", rule.name, rule.explanation, err))
		}
	}
	return errors.Join(errs...)
}
