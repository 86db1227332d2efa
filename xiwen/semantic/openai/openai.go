// Package openai gives package semantic a model and an embedder on any
// OpenAI-compatible endpoint. It reads no environment variable, follows no
// redirect and retries nothing.
package openai

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/sluice/sluice/tool"
	"github.com/sluice/sluice/xiwen/internal/endpoint"
	"github.com/sluice/sluice/xiwen/semantic"
)

// Options says which model to call.
type Options struct {
	// BaseURL is the root of the API, such as https://api.example.com/v1.
	BaseURL string
	Model   string
	// APIKey is sent as a bearer token, unless it is empty.
	APIKey string `json:"-"`
	// Client makes the requests. It may be nil, and its policy on redirects is not used.
	Client *http.Client
}

// String leaves the key out, so that options can be logged.
func (o Options) String() string { return "{Model:" + o.Model + "}" }

// GoString is [Options.String].
func (o Options) GoString() string { return o.String() }

// Client is a [semantic.Model] or a [semantic.Embedder], whichever its model is.
type Client struct {
	model   string
	options []option.RequestOption
	redact  func(string) string
}

// maxResponse is far above a batch of the longest embeddings.
const maxResponse = 16 << 20

// New returns a client, without contacting the endpoint.
func New(o Options) (*Client, error) {
	root, err := endpoint.Root("baseUrl", o.BaseURL)
	if strings.TrimSpace(o.Model) == "" {
		err = errors.Join(err, errors.New("model is required"))
	}
	if err := errors.Join(err, endpoint.CheckToken("the key in apiKeyEnv", o.APIKey)); err != nil {
		return nil, err
	}
	c := &Client{model: o.Model, redact: func(text string) string { return endpoint.Redact(text, o.APIKey) }}
	c.options = []option.RequestOption{
		option.WithBaseURL(root + "/"), option.WithHTTPClient(endpoint.Client(o.Client)), option.WithMaxRetries(0),
		option.WithMiddleware(func(r *http.Request, next option.MiddlewareNext) (*http.Response, error) {
			if o.APIKey != "" {
				r.Header.Set("Authorization", "Bearer "+o.APIKey)
			}
			return checked(next(r))
		}),
	}
	return c, nil
}

// checked goes by the status alone, since the body of an error may repeat the key.
func checked(response *http.Response, err error) (*http.Response, error) {
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(response.Body, maxResponse), response.Body}
		return response, nil
	}
	_ = response.Body.Close()
	code, text, hint := tool.Failed, "refused the request", "Tell the user to check the model's baseUrl and name."
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		text, hint = "refused the key", "Tell the user to check the variable that apiKeyEnv names."
	case status == http.StatusTooManyRequests:
		code, text, hint = tool.Unavailable, "is rate-limiting requests", "Wait before asking again. "+withoutModel
	case status >= http.StatusInternalServerError:
		code, text, hint = tool.Unavailable, "is unavailable", withoutModel
	}
	return nil, &tool.Error{Code: code, Message: fmt.Sprintf("the model's endpoint %s (HTTP %d)", text, response.StatusCode), Hint: hint}
}

const withoutModel = "xiwen_metrics, and questions in the layer's own words, need no model."

func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return tool.AsError(ctx.Err())
	}
	if e, ok := errors.AsType[*tool.Error](err); ok {
		return e
	}
	return &tool.Error{Code: tool.Unavailable, Message: fmt.Sprintf("the model's endpoint gave no usable answer: %.300s", c.redact(endpoint.Cause(err))), Hint: withoutModel}
}

// Complete calls /chat/completions.
func (c *Client) Complete(ctx context.Context, messages []semantic.Message) (string, error) {
	params := sdk.ChatCompletionNewParams{Model: c.model}
	for _, m := range messages {
		turn := sdk.UserMessage(m.Content)
		switch m.Role {
		case "system":
			turn = sdk.SystemMessage(m.Content)
		case "assistant":
			turn = sdk.AssistantMessage(m.Content)
		}
		params.Messages = append(params.Messages, turn)
	}
	service := sdk.NewChatCompletionService(c.options...)
	completion, err := service.New(ctx, params)
	if err == nil && (completion == nil || len(completion.Choices) == 0) {
		err = errors.New("it has no choices")
	}
	if err != nil {
		return "", c.explain(ctx, err)
	}
	return completion.Choices[0].Message.Content, nil
}

// Embed calls /embeddings.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	service := sdk.NewEmbeddingService(c.options...)
	response, err := service.New(ctx, sdk.EmbeddingNewParams{Model: c.model, Input: sdk.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts}})
	if err == nil && (response == nil || len(response.Data) != len(texts)) {
		err = errors.New("it does not have one vector for each text")
	}
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	vectors := make([][]float32, len(texts))
	for _, item := range response.Data {
		if item.Index < 0 || item.Index >= int64(len(texts)) || vectors[item.Index] != nil {
			return nil, c.explain(ctx, errors.New("its vectors are misnumbered"))
		}
		for _, x := range item.Embedding {
			vectors[item.Index] = append(vectors[item.Index], float32(x))
		}
	}
	return vectors, nil
}
