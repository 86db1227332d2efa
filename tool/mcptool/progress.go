package mcptool

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sluice/sluice/tool"
)

// nudge separates reports that finish no further step, since the protocol
// requires each value to be greater than the last.
const nudge = 1.0 / 1024

// forwardProgress sends the client what is reported under the returned context
// until stop is called, after which the protocol forbids it.
func forwardProgress(ctx context.Context, req *mcp.CallToolRequest) (_ context.Context, stop func()) {
	var mu sync.Mutex
	last, stopped := -nudge, false
	report := func(p tool.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		last = max(float64(p.Done), last+nudge)
		// A lost report is no reason to fail the call.
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
			ProgressToken: req.Params.GetProgressToken(),
			Message:       p.Message,
			Progress:      last,
			Total:         float64(p.Total),
		})
	}
	return tool.WithProgress(ctx, report), func() {
		mu.Lock()
		defer mu.Unlock()
		stopped = true
	}
}
