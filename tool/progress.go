package tool

import "context"

// Progress is news from a call that is still running.
type Progress struct {
	// Message says what is happening.
	Message string
	// Done counts the steps finished, out of Total. Zero means unknown.
	Done, Total int
}

type progressKey struct{}

// WithProgress returns a context whose calls report to f. A call may report
// from several goroutines, and waits for f each time.
func WithProgress(ctx context.Context, f func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, f)
}

// Report tells the host of a call's progress, if the host is listening.
func Report(ctx context.Context, p Progress) {
	if f, ok := ctx.Value(progressKey{}).(func(Progress)); ok && f != nil {
		f(p)
	}
}
