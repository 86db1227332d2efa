package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAmongManyFilesAnUncitedChangeIsSeenAtOnce(t *testing.T) {
	p := newProject(t, map[string]string{"a.csv": "w,n\napple,1", "z/b.csv": "w,n\nberry,1", "z/log.txt": ""})
	c, change := amongMany(t, p, "other/%d/x.txt")
	change("z/b.csv", "w,n\napple,2")
	assert.Equal(t, "a.csv!A2 z/b.csv!A2", found(t, c, "apple", 9))
	change("z/new/c.csv", "w,n\napple,3")
	assert.Equal(t, "a.csv!A2 z/b.csv!A2 z/new/c.csv!A2", found(t, c, "apple", 9))
	change("z/new/c.csv", "w,n\nfig,3\nberry,4")
	assert.Equal(t, "a.csv!A2 z/b.csv!A2", found(t, c, "apple", 9))

	change("z/log.txt", "a line")
	last := c.scanned
	found(t, c, "apple", 9)
	assert.Same(t, last, c.scanned, "other files cause no new look")
}
