package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/sqlx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/remote"
	"github.com/sluice/sluice/xiwen/semantic"
	"github.com/sluice/sluice/xiwen/semantic/openai"
	"github.com/sluice/sluice/xiwen/server"
)

type xiwenSection struct {
	BaseURL                nonEmpty `yaml:"baseUrl"`
	APIToken               string   `yaml:"apiToken"`
	TimeoutMs              positive `yaml:"timeoutMs"`
	MaxRows                positive `yaml:"maxRows"`
	MaxResultChars         positive `yaml:"maxResultChars"`
	IncludeProgressSummary bool     `yaml:"includeProgressSummary"`

	Layer      nonEmpty      `yaml:"layer"`
	Connection nonEmpty      `yaml:"connection"`
	RefreshMs  positive      `yaml:"refreshMs"`
	Timezone   nonEmpty      `yaml:"timezone"`
	LLM        *modelSection `yaml:"llm"`
	Embeddings *modelSection `yaml:"embeddings"`
}

type modelSection struct {
	BaseURL   nonEmpty `yaml:"baseUrl"`
	Model     nonEmpty `yaml:"model"`
	APIKeyEnv nonEmpty `yaml:"apiKeyEnv"`
}

func (s *xiwenSection) open(_ context.Context, h *host) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("xiwen: %w", err)
		}
	}()
	open := s.openRemote
	if s.Layer != "" {
		open = s.openEmbedded
	}
	provider, err := open(h)
	if err != nil {
		return err
	}
	tools, err := xiwen.Tools(provider, &xiwen.Options{
		Timeout: s.TimeoutMs.milliseconds(), MaxRows: int(s.MaxRows), MaxResultChars: int(s.MaxResultChars), IncludeProgressSummary: s.IncludeProgressSummary,
	})
	if err != nil {
		return err
	}
	if h.routes["/api/"], err = s.handler(auditedProvider{provider, h}); err != nil {
		return err
	}
	return addTools(h, tools)
}

// handler serves the provider over Xiwen's protocol. Beside a layer, apiToken
// is what its clients must send; a remote service's token is not theirs to know.
func (s *xiwenSection) handler(p xiwen.Provider) (http.Handler, error) {
	options := server.Options{MaxRows: int(s.MaxRows), QueryTimeout: s.TimeoutMs.milliseconds()}
	if s.Layer != "" {
		options.Token = s.APIToken
	}
	return server.New(p, &options)
}

// auditedProvider logs each question that comes over Xiwen's protocol as a call of xiwen_api_query.
type auditedProvider struct {
	xiwen.Provider
	host *host
}

func (p auditedProvider) Ask(ctx context.Context, question string, report func(xiwen.Step)) (answer xiwen.Answer, err error) {
	ask := tool.Wrap(tool.New(tool.Schema{Name: "xiwen_api_query", Description: "Answer a question.", Effect: tool.Read}, func(ctx context.Context, in struct {
		Query string `json:"query"`
	}) (_ tool.Result, err error) {
		answer, err = p.Provider.Ask(ctx, in.Query, report)
		return tool.Result{Body: []byte("{}"), Rows: answer.Rows, Truncated: answer.Truncated}, err
	}), p.host.audit...)
	_, err = ask.Invoke(ctx, append(jsonx.AppendString([]byte(`{"query":`), question), '}'))
	return answer, err
}

func (s *xiwenSection) openRemote(h *host) (xiwen.Provider, error) {
	if s.Connection != "" || s.RefreshMs != 0 || s.Timezone != "" || s.LLM != nil || s.Embeddings != nil {
		return nil, errors.New("connection, refreshMs, timezone, llm and embeddings need layer")
	}
	p, err := remote.New(&remote.Options{BaseURL: string(s.BaseURL), APIToken: s.APIToken})
	if err != nil {
		return nil, err
	}
	h.checks = append(h.checks, func(ctx context.Context) []finding { return checkXiwenService(ctx, p) })
	return p, nil
}

func (s *xiwenSection) openEmbedded(h *host) (xiwen.Provider, error) {
	if s.BaseURL != "" {
		return nil, errors.New("give baseUrl for a Xiwen service or layer for the embedded engine, not both")
	}
	options, err := s.engineOptions()
	if err != nil {
		return nil, err
	}
	layer, err := semantic.LoadLayer(h.path(string(s.Layer)))
	if err != nil {
		return nil, fmt.Errorf("layer: %w", err)
	}
	tools, err := h.layerTools(options.Connection)
	if err != nil {
		return nil, err
	}
	if h.engine, err = semantic.New(layer, tools, &options); err != nil {
		return nil, err
	}
	h.closers = append(h.closers, h.engine)
	h.checks = append(h.checks, func(ctx context.Context) []finding { return s.check(ctx, h.engine, layer) })
	return h.engine, nil
}

func (s *xiwenSection) engineOptions() (semantic.Options, error) {
	options := semantic.Options{Connection: string(s.Connection), Refresh: s.RefreshMs.milliseconds()}
	zone, err := time.LoadLocation(cmp.Or(string(s.Timezone), "Local"))
	if err != nil {
		return options, errors.New("timezone must be a name such as Asia/Shanghai")
	}
	options.Now = func() time.Time { return time.Now().In(zone) }
	if s.LLM != nil {
		if options.Model, err = s.LLM.client(); err != nil {
			return options, fmt.Errorf("llm: %w", err)
		}
	}
	if s.Embeddings != nil {
		embedder, err := s.Embeddings.client()
		if err != nil {
			return options, fmt.Errorf("embeddings: %w", err)
		}
		options.Vectors = semantic.InMemory(embedder)
	}
	return options, nil
}

func (m *modelSection) client() (*openai.Client, error) {
	key := strings.TrimSpace(os.Getenv(string(m.APIKeyEnv)))
	if m.APIKeyEnv != "" && key == "" {
		return nil, errors.New("the variable that apiKeyEnv names is not set") // the setting may be the key itself
	}
	return openai.New(openai.Options{BaseURL: string(m.BaseURL), Model: string(m.Model), APIKey: key})
}

// layerTools returns the tools that a layer's SQL runs through. The connection
// "maxcompute" is the warehouse, unless the sql section has one of that name.
func (h *host) layerTools(connection string) (tool.Set, error) {
	named := slices.ContainsFunc(h.connections, func(c sqlx.Connection) bool { return strings.EqualFold(c.Name, connection) })
	prefix := "sql_"
	if strings.EqualFold(connection, "maxcompute") && !named || connection == "" && len(h.connections) == 0 {
		prefix = "mc_"
	}
	tools := slices.DeleteFunc(slices.Clone(h.tools), func(t tool.Tool) bool { return !strings.HasPrefix(t.Schema().Name, prefix) })
	if len(tools) == 0 {
		return nil, errors.New(`connection must name one of sql.connections, or be "maxcompute" beside a maxcompute section`)
	}
	return tools.With(h.audit...), nil
}
