package stdio

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice/sluice/tablerag"
	"github.com/sluice/sluice/tool"
)

const prefix = "mcp__tablerag__"

func standIn(t *testing.T, mode string) Settings {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	project := filepath.Join(t.TempDir(), "my project.yaml")
	require.NoError(t, os.WriteFile(project, []byte(mode), 0o600))
	return Settings{Project: project, Executable: os.Args[0], PassEnv: []string{"GORACE"}}
}

func start(t *testing.T, settings Settings, options *tablerag.Options) (*Server, tool.Set) {
	s, err := Start(t.Context(), settings)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	tools, err := s.Tools(options)
	require.NoError(t, err)
	return s, tools
}

func call(t *testing.T, tools tool.Set, name, args string) string {
	text, _ := tool.Render(tools.Invoke(t.Context(), prefix+name, []byte(args)))
	return text
}

func factsOf(t *testing.T, tools tool.Set) (f facts) {
	text := call(t, tools, "get_project", "{}")
	assert.NoError(t, json.Unmarshal([]byte(text), &f))
	assert.NotZero(t, f.PID, text)
	return f
}

func exists(path string) func() bool {
	return func() bool { _, err := os.Stat(path); return err == nil }
}

func TestDiscoveryReadsEveryPage(t *testing.T) {
	_, tools := start(t, standIn(t, ""), nil)
	assert.Regexp(t, `^die echo_args_\w{8} get_project rebuild say wait read_catalog$`, strings.ReplaceAll(strings.Join(tools.Names(), " "), prefix, ""))
	assert.Equal(t, `{"tables":3}`, call(t, tools, "read_catalog", "{}"))
	assert.Contains(t, call(t, tools, "rebuild", "{}"), "needs_approval")

	const exact = `{"id":12345678901234567890}`
	assert.Equal(t, exact, call(t, tools, strings.TrimPrefix(tools.Names()[1], prefix), exact))

	other := standIn(t, "")
	other.Name = "hr"
	_, tools = start(t, other, nil)
	assert.Contains(t, tools.Names(), "mcp__hr__get_project")
	assert.Len(t, toolName(prefix, strings.Repeat("x", 100)), 64)
}

func TestResultsAreBounded(t *testing.T) {
	_, tools := start(t, standIn(t, ""), &tablerag.Options{MaxRows: 2, MaxResultChars: 1000})
	for args, want := range map[string]string{
		`{"text":"plain <b>"}`:                                               `{"result":"plain <b>"}`,
		`{"text":"[1, 2, 3]"}`:                                               `{"rows":[1,2],"rowCount":2,"truncated":true}`,
		`{"text":"{\"rows\":[1,2,3]}"}`:                                      `{"rows":[1,2],"rowCount":2,"truncated":true}`,
		`{"text":"` + strings.Repeat("x", 5000) + `"}`:                       `[clipped]","truncated":true}`,
		`{"error":"no such table"}`:                                          `"code":"failed","message":"no such table"`,
		`{"error":"{\"error\":{\"code\":\"not_found\",\"message\":\"m\"}}"}`: `"code":"not_found","message":"m"`,
	} {
		assert.Contains(t, call(t, tools, "say", args), want)
	}
}

func TestEnvironment(t *testing.T) {
	settings := standIn(t, "")
	for name, value := range map[string]string{
		ProjectVariable: settings.Project, executableVariable: os.Args[0],
		"PGPASSWORD": "secret", "DATABASE_URL": "secret", "OPENAI_API_KEY": "secret", "TABLERAG_MODE": "its own",
	} {
		t.Setenv(name, value)
	}
	_, tools := start(t, Settings{PassEnv: settings.PassEnv}, nil)
	got := factsOf(t, tools)
	assert.Equal(t, filepath.Base(filepath.Dir(settings.Project)), filepath.Base(got.Dir))
	assert.Subset(t, got.Env, []string{"TABLERAG_MODE=its own", "GORACE=atexit_sleep_ms=0", "PATH=" + os.Getenv("PATH")})
	assert.NotRegexp(t, "=secret|"+ProjectVariable, strings.Join(got.Env, " "))

	t.Setenv(cwdVariable, t.TempDir())
	_, tools = start(t, Settings{PassEnv: settings.PassEnv}, nil)
	assert.Equal(t, filepath.Base(os.Getenv(cwdVariable)), filepath.Base(factsOf(t, tools).Dir))
}

func TestActivationFails(t *testing.T) {
	t.Setenv(ProjectVariable, "")
	t.Setenv("TABLERAG_KEY", "sk-secret")
	for want, change := range map[string]func(*Settings){
		"project is not set":                                         func(s *Settings) { s.Project = "" },
		"project: .* does not exist":                                 func(s *Settings) { s.Project += "x" },
		"cwd: .* is not a folder":                                    func(s *Settings) { s.Cwd = s.Project },
		"executable cannot be run":                                   func(s *Settings) { s.Executable = s.Project + "x" },
		"name must be":                                               func(s *Settings) { s.Name = "a b" },
		"could not be listed: it has none":                           func(s *Settings) { *s = standIn(t, "empty") },
		"the index has not been built":                               func(s *Settings) { *s = standIn(t, "unbuilt") },
		`exit status 3\)\n.*\n(noise\n){9}no index; key \[hidden\]$`: func(s *Settings) { *s = standIn(t, "crash") },
		"did not start in time":                                      func(s *Settings) { *s = standIn(t, "mute"); s.StartTimeout = 100 * time.Millisecond },
	} {
		settings := standIn(t, "")
		change(&settings)
		_, err := Start(t.Context(), settings)
		require.Error(t, err, want)
		assert.Regexp(t, want, err.Error())
	}
}

func TestCancellationReachesTheChild(t *testing.T) {
	settings := standIn(t, "")
	_, tools := start(t, settings, nil)
	before := factsOf(t, tools).PID
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		assert.Eventually(t, exists(settings.Project+".waiting"), time.Minute, time.Millisecond)
		cancel()
	}()
	_, err := tools.Invoke(ctx, prefix+"wait", nil)
	assert.Equal(t, tool.Canceled, tool.AsError(err).Code)
	require.Eventually(t, exists(settings.Project+".canceled"), time.Minute, time.Millisecond)
	assert.Equal(t, before, factsOf(t, tools).PID)
}

func TestDeadChildIsRestartedOnce(t *testing.T) {
	_, tools := start(t, standIn(t, ""), nil)
	before := factsOf(t, tools).PID
	assert.Regexp(t, `"unavailable".*exit status 9.*out of memory`, call(t, tools, "die", "{}"))
	var after [4]int
	var wg sync.WaitGroup
	for i := range after {
		wg.Go(func() { after[i] = factsOf(t, tools).PID })
	}
	wg.Wait()
	assert.NotEqual(t, before, after[0])
	assert.Equal(t, [4]int{after[0], after[0], after[0], after[0]}, after)
}

func TestRestartsBackOff(t *testing.T) {
	settings := standIn(t, "")
	s, tools := start(t, settings, nil)
	require.NoError(t, os.WriteFile(settings.Project, []byte("crash"), 0o600))
	call(t, tools, "die", "{}")
	for _, want := range []time.Duration{firstDelay, 2 * firstDelay, 4 * firstDelay} {
		assert.Regexp(t, `"unavailable".*no index`, call(t, tools, "get_project", "{}"))
		assert.Equal(t, want, s.delay)
	}
	s.delay = longestDelay
	assert.Contains(t, call(t, tools, "get_project", "{}"), "the next start is in 30s")
	require.NoError(t, s.Close())
	assert.Contains(t, call(t, tools, "get_project", "{}"), "closed")
}

func TestCloseEndsWhatTheChildStarted(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	settings := standIn(t, "launcher")
	s, tools := start(t, settings, nil)
	pid := factsOf(t, tools).PID
	answer := make(chan string)
	go func() { answer <- call(t, tools, "wait", "{}") }()
	require.Eventually(t, exists(settings.Project+".waiting"), time.Minute, time.Millisecond)
	require.NoError(t, s.Close())
	<-answer
	require.Eventually(t, func() bool {
		state, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		return err != nil || strings.Contains(string(state), ") Z")
	}, time.Minute, time.Millisecond)
}
