// Package remote is the [xiwen.Provider] for a Xiwen service, which it calls
// over HTTP. A question is posted once: nothing is retried, and no redirect is
// followed.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/sluice/sluice/internal/jsonx"
	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen"
	"github.com/sluice/sluice/xiwen/internal/endpoint"
)

// Options says how to reach the service. Nil, and each zero field, gives the default.
type Options struct {
	// BaseURL is the service's root, by default http://127.0.0.1:8000. It may
	// have a path, but no credentials, query string or fragment.
	BaseURL string
	// APIToken is sent as a bearer token, unless it is empty.
	APIToken string `json:"-"`
	// Client makes the requests. Its policy on redirects is not used.
	Client *http.Client
}

// String leaves the token out, so that options can be logged.
func (o Options) String() string {
	root, _ := endpoint.Root("", o.BaseURL)
	return "{BaseURL:" + root + "}"
}

// GoString is [Options.String].
func (o Options) GoString() string { return o.String() }

// Provider calls one Xiwen service.
type Provider struct {
	root   string
	token  func() string // a function, so that printing a Provider cannot show it
	client *http.Client
}

// New returns a provider, without contacting the service.
func New(options *Options) (*Provider, error) {
	o := *cmp.Or(options, &Options{})
	root, err := endpoint.Root("baseUrl", cmp.Or(o.BaseURL, "http://127.0.0.1:8000"))
	if err := errors.Join(err, endpoint.CheckToken("apiToken", o.APIToken)); err != nil {
		return nil, err
	}
	return &Provider{root, func() string { return o.APIToken }, endpoint.Client(o.Client)}, nil
}

// URL returns the service's root.
func (p *Provider) URL() string { return p.root }

// Ask posts the question to /api/query and reads the events to their end.
func (p *Provider) Ask(ctx context.Context, question string, report func(xiwen.Step)) (xiwen.Answer, error) {
	body := append(jsonx.AppendString([]byte(`{"query":`), question), '}')
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.root+"/api/query", bytes.NewReader(body))
	if err != nil {
		return xiwen.Answer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/event-stream")
	response, err := p.send(request)
	if err != nil {
		return xiwen.Answer{}, p.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return xiwen.Answer{}, statusError(response.StatusCode)
	}
	if !strings.Contains(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream") {
		return xiwen.Answer{}, &tool.Error{Code: tool.Failed, Message: "Xiwen's response is not an SSE stream", Hint: checkRoot}
	}
	answer, err := p.readEvents(response.Body, report)
	if _, explained := errors.AsType[*tool.Error](err); err != nil && !explained {
		err = p.unreachable(ctx, err)
	}
	return answer, err
}

func (p *Provider) send(request *http.Request) (*http.Response, error) {
	if token := p.token(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	return p.client.Do(request)
}

// Health reads /api/health. Xiwen does not check the token there, but a proxy may.
func (p *Provider) Health(ctx context.Context) (xiwen.Health, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.root+"/api/health", nil)
	if err != nil {
		return xiwen.Health{}, err
	}
	response, err := p.send(request)
	if err != nil {
		return xiwen.Health{}, p.unreachable(ctx, err)
	}
	defer response.Body.Close()
	var reply struct {
		Status       string            `json:"status"`
		Dependencies map[string]string `json:"dependencies"`
	}
	const maxReply = 64 << 10
	err = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&reply)
	reported := err == nil && (reply.Status == "ok" || reply.Status == "degraded")
	switch code := response.StatusCode; {
	case ctx.Err() != nil:
		return xiwen.Health{}, tool.AsError(ctx.Err())
	case code == http.StatusOK && !reported:
		return xiwen.Health{}, &tool.Error{Code: tool.Failed, Message: "/api/health did not answer as Xiwen does", Hint: checkRoot}
	case code != http.StatusOK && (code != http.StatusServiceUnavailable || !reported):
		return xiwen.Health{}, statusError(code)
	}
	health := xiwen.Health{OK: reply.Status == "ok" && response.StatusCode == http.StatusOK, Dependencies: map[string]bool{}}
	for name, state := range reply.Dependencies {
		health.Dependencies[name] = state == "ok"
	}
	return health, nil
}

const checkRoot = "Tell the user to check that baseUrl is the root of the Xiwen service."

func (p *Provider) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return tool.AsError(ctx.Err())
	}
	return &tool.Error{
		Code:    tool.Unavailable,
		Message: fmt.Sprintf("Unable to reach Xiwen at %s: %s", p.root, endpoint.Redact(endpoint.Cause(err), p.token())),
		Hint:    "Tell the user to check baseUrl and that the service is running.",
	}
}

// statusError goes by the status alone, since an error's body may hold anything.
func statusError(status int) error {
	code, text, hint := tool.Failed, "the Xiwen request failed", checkRoot
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		code, text, hint = tool.Denied, "Xiwen authentication failed", "Tell the user that apiToken must equal the service's api.auth_token."
	case status == http.StatusRequestEntityTooLarge:
		code, text, hint = tool.TooLarge, "the question is too large for Xiwen", "Ask a shorter question."
	case status == http.StatusUnprocessableEntity:
		code, text, hint = tool.InvalidArgument, "Xiwen rejected the query", "Ask a shorter question."
	case status == http.StatusTooManyRequests:
		code, text, hint = tool.Unavailable, "Xiwen is rate-limiting requests", "Wait before asking again."
	case status >= http.StatusInternalServerError:
		code, text, hint = tool.Unavailable, "the Xiwen service is unavailable", "Try again later. If it persists, tell the user to check /api/health."
	case status/100 == 3:
		hint = "Redirects are not followed. Tell the user to set baseUrl to the service's final address."
	}
	return &tool.Error{Code: code, Message: fmt.Sprintf("%s (HTTP %d)", text, status), Hint: hint}
}
