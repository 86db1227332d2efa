package maxcompute

import (
	"sync"
	"sync/atomic"
)

// generation is how many jobs are sure to be remembered. Cancelling an older
// one merely needs approval.
const generation = 50_000

// ledger records what a tool set has submitted.
type ledger struct {
	// spent follows the total that guard.Cost enforces, in order to report it.
	spent atomic.Int64

	mu            sync.Mutex
	recent, older map[string]bool
}

func (l *ledger) add(jobID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.recent == nil || len(l.recent) == generation {
		l.recent, l.older = map[string]bool{}, l.recent
	}
	l.recent[jobID] = true
}

func (l *ledger) owns(jobID string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.recent[jobID] || l.older[jobID]
}
