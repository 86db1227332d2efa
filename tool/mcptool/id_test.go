package mcptool_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice/sluice/tool"
)

var requestIDs = []string{`7`, `9007199254740993`, `-9007199254740993`, `18446744073709551615`, `1.5`, `"9007199254740993"`}

func TestServeEchoesRequestIDsExactly(t *testing.T) {
	send := viaServe(t, newServer(t, nil, echo))
	send(initialize)
	for _, id := range requestIDs {
		assert.Contains(t, send(`{"jsonrpc":"2.0","id":`+id+`,"method":"ping"}`), `"id":`+id+`,"result"`)
		assert.Contains(t, send(`{"jsonrpc":"2.0","id":`+id+`,"method":"absent"}`), `"id":`+id+`,"error"`)
		assert.Contains(t, send(`{"jsonrpc":"1.0","id":`+id+`,"method":"ping"}`), `"id":`+id+`,"error"`)
	}
}

func TestServeSendsNoResponseToCanceledRequest(t *testing.T) {
	for _, id := range requestIDs {
		started := make(chan struct{})
		blockingWrite := tool.New(tool.Schema{Name: "write"}, func(ctx context.Context, _ struct{}) (string, error) {
			close(started)
			<-ctx.Done()
			return "committed", nil
		})
		send := viaServe(t, newServer(t, nil, blockingWrite))
		send(initialize)
		const ping = `{"jsonrpc":"2.0","id":"ping","method":"ping"}`
		send(strings.Replace(callLine("", "write", `{}`), `"é"`, id, 1) + "\n" + ping)
		<-started
		message := send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%s}}`, id))
		assert.Regexp(t, `"method":"notifications/message".*canceled.*committed`, message)
		for range 20 {
			assert.Contains(t, send(ping), `"id":"ping"`)
		}
	}
}
