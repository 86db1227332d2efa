package stdio

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChildEndsWithAKilledHost(t *testing.T) {
	const asHost = "SLUICE_TEST_HOST"
	if os.Getenv(asHost) != "" {
		_, tools := start(t, standIn(t, "stubborn"), nil)
		fmt.Println(factsOf(t, tools).PID)
		time.Sleep(time.Minute)
	}
	host := exec.Command(os.Args[0], "-test.run", t.Name())
	host.Env = append(os.Environ(), asHost+"=1", "TMPDIR="+t.TempDir())
	output, err := host.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, host.Start())
	var pid int
	assert.NoError(t, json.NewDecoder(output).Decode(&pid))
	require.NoError(t, host.Process.Kill())
	require.Error(t, host.Wait())
	assert.Eventually(t, func() bool {
		state, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(state), ") Z ")
	}, 10*time.Second, 10*time.Millisecond)
}
