package sqlite

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFileURIHasNoHost(t *testing.T) {
	for path, want := range map[string]string{
		"/data/a?b.db":        "file:///data/a%3Fb.db",
		"E:/data/app.db":      "file:///E:/data/app.db",
		"//server/share/a.db": "file:////server/share/a.db",
	} {
		assert.Equal(t, want, fileURI(path))
	}
}
