package xiwen

import (
	"slices"
	"strings"

	"github.com/sluice/sluice/xiwen/internal/units"
)

// maxSummary is the length of a summary in UTF-16 units, and so also more
// steps than one can show.
const maxSummary = 1000

// summary holds the last state of each step, in order of first report.
type summary []Step

func (s *summary) add(step Step) {
	if i := slices.IndexFunc(*s, func(seen Step) bool { return seen.Name == step.Name }); i >= 0 {
		(*s)[i] = step
	} else if len(*s) < maxSummary {
		*s = append(*s, step)
	}
}

func (s *summary) String() string {
	if len(*s) == 0 {
		return ""
	}
	items := make([]string, len(*s))
	for i, step := range *s {
		items[i] = step.String()
	}
	text := "Xiwen progress: " + strings.Join(items, " -> ")
	if units.Count(text) > maxSummary {
		return units.Cut(text, maxSummary-len("...")) + "..."
	}
	return text
}
