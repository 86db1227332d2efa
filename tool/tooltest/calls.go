package tooltest

import (
	"context"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"sync"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sluice/sluice/bound"
	"github.com/sluice/sluice/tool"
)

func checkResults(s *subject) error {
	if _, err := s.output(); err != nil {
		return err
	}
	var errs []error
	for _, o := range s.outcomes() {
		if s.supplied && o.err != nil {
			errs = append(errs, o.fault("the example failed: %v", o.err))
		} else {
			errs = append(errs, s.wellFormed(o))
		}
	}
	return errors.Join(errs...)
}

// checkCutResults runs a tool that reads under each bound, since it may heed
// the budget itself. For one that writes, it cuts the first result.
func checkCutResults(s *subject) error {
	for _, whole := range s.outcomes() {
		if whole.err != nil || s.wellFormed(whole) != nil {
			continue
		}
		t := s.tool
		if s.schema.Effect != tool.Read {
			t = replay{s.schema, whole.result}
		}
		bounds := []tool.Middleware{bound.Rows(1)}
		size := utf8.RuneCountInString(whole.result.String())
		for limit := size - 1; limit > 0; limit = limit * 2 / 3 {
			bounds = append(bounds, bound.Chars(limit))
		}
		for _, b := range bounds {
			if err := s.wellFormed(invoke(context.Background(), b(t), whole.args)); err != nil {
				return err
			}
		}
	}
	return nil
}

type replay struct {
	schema tool.Schema
	result tool.Result
}

func (r replay) Schema() tool.Schema { return r.schema }

func (r replay) Invoke(context.Context, json.RawMessage) (tool.Result, error) { return r.result, nil }

func checkCanceled(s *subject) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	for _, first := range s.outcomes() {
		o := invoke(ctx, s.tool, first.args)
		// Arguments that fail anyway may fail for that reason first.
		if o.err == nil || first.err == nil && tool.AsError(o.err).Code != tool.Canceled {
			return o.fault("want the code canceled, got %v", o.err)
		}
	}
	return nil
}

func checkConcurrent(s *subject) error {
	for _, first := range s.outcomes() {
		if s.wellFormed(first) != nil {
			continue
		}
		errs := make([]error, 8)
		var wg sync.WaitGroup
		for i := range errs {
			wg.Go(func() {
				o := invoke(context.Background(), s.tool, first.args)
				// A write may rightly fail the second time.
				if errs[i] = s.wellFormed(o); o.err != nil && first.err == nil && s.schema.Effect == tool.Read {
					errs[i] = o.fault("it failed beside other calls: %v", o.err)
				}
			})
		}
		wg.Wait()
		for _, err := range errs {
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// wellFormed checks what any outcome owes, whether or not the call succeeded.
func (s *subject) wellFormed(o outcome) error {
	if o.err != nil {
		e, _ := errors.AsType[*tool.Error](o.err)
		if e == nil || errors.Is(o.err, errBroke) || e.Message == "" || e.Code != tool.AsError(e).Code {
			return o.fault("want a *tool.Error with a known code and a message, got %v", o.err)
		}
		return nil
	}
	text := jsontext.Value(o.result.String())
	if body := o.result.Body; len(body) > 0 && body.Kind() != '{' {
		return o.fault("the body is not an object: %.200s", body)
	}
	var value map[string]any
	if !text.IsValid() || json.Unmarshal(text, &value) != nil {
		return o.fault("the result is not valid JSON with unique keys: %.200s", text)
	}
	if schema, _ := s.output(); schema != nil {
		if err := schema.Validate(value); err != nil {
			return o.fault("the result %.200s does not satisfy the output schema: %v", text, err)
		}
	}
	return nil
}

// output returns the output schema, or nil if there is none.
func (s *subject) output() (*jsonschema.Resolved, error) {
	var schema *jsonschema.Schema
	if s.schema.Output == nil {
		return nil, nil //nolint:nilnil // the schema is optional
	}
	if err := json.Unmarshal(s.schema.Output, &schema); err != nil || schema == nil || schema.Type != "object" {
		return nil, errors.Join(errors.New("the output schema does not describe an object"), err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return nil, fmt.Errorf("the output schema is not valid: %w", err)
	}
	return resolved, nil
}
