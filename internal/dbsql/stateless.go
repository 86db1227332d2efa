package dbsql

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// statelessTTL is how long a word is trusted, in case a function takes its name.
	statelessTTL = 10 * time.Second
	// MaxLookupWords is the most words to look up. A new connection is cheaper than more.
	MaxLookupWords = 200
)

// StatelessNames caches the words that name no function or view that can leave
// state on a connection. The zero value is empty, and safe for concurrent use.
type StatelessNames struct {
	mu        sync.RWMutex
	words     map[string]struct{}
	expiresAt time.Time
}

// FindUnknown returns the distinct words that must be looked up, to one over [MaxLookupWords].
func (n *StatelessNames) FindUnknown(words iter.Seq[string]) (unknown []string) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	isFresh := time.Now().Before(n.expiresAt)
	for word := range words {
		if _, isKnown := n.words[word]; isKnown && isFresh || slices.Contains(unknown, word) {
			continue
		}
		if unknown = append(unknown, word); len(unknown) > MaxLookupWords {
			break
		}
	}
	return unknown
}

// AddWords records words that a lookup found to be stateless.
func (n *StatelessNames) AddWords(words []string) {
	if len(words) == 0 {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if now := time.Now(); now.After(n.expiresAt) {
		n.words, n.expiresAt = map[string]struct{}{}, now.Add(statelessTTL)
	}
	for _, word := range words {
		n.words[strings.Clone(word)] = struct{}{}
	}
}

// ClearWords is for when a script may have created a function or a view.
func (n *StatelessNames) ClearWords() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.expiresAt = time.Time{}
}
