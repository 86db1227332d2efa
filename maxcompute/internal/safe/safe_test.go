package safe_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/maxcompute/internal/safe"
)

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"see https://l/?h=https://o/api&i=1&token=a+b/c== now":  "see https://l/?h=https://o/api&i=1 now",
		"https://l/?token=abc&i=1":                              "https://l/?i=1",
		"https://l/?i=1&amp;Token=abc&x=2":                      "https://l/?i=1&x=2",
		"to=https%3A%2F%2Fl%3Fi%3D1%26token%3Dabc":              "to=https%3A%2F%2Fl%3Fi%3D1",
		`{"security_token": "abc", AccessKeySecret=def}`:        `{"security_token": "***", AccessKeySecret=***`,
		"no key LTAI5tABCDEFGH123456":                           "no key LTAI***",
		"Parse exception - invalid token 'FORM', token: SELECT": "Parse exception - invalid token 'FORM', token: SELECT",
	} {
		assert.Equal(t, want, safe.Redact(text))
	}
}
