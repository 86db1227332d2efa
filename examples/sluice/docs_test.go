package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const repository = "../.."

var fence = regexp.MustCompile("(?ms)^ *```(\\w*)\\r?\\n(.*?)^ *```")

// sample is a fenced block of a README or a page under docs.
type sample struct {
	place, text string
}

func samples(t *testing.T, language string) (found []sample) {
	readmes, _ := filepath.Glob(repository + "/README*.md")
	pages, _ := filepath.Glob(repository + "/docs/*.md")
	for _, page := range slices.Concat(readmes, pages) {
		data, err := os.ReadFile(page)
		require.NoError(t, err)
		text := string(data)
		for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
			if text[at[2]:at[3]] == language {
				place := fmt.Sprintf("%s:%d", filepath.Base(page), strings.Count(text[:at[4]], "\n"))
				found = append(found, sample{place, text[at[4]:at[5]]})
			}
		}
	}
	require.NotEmpty(t, found)
	return found
}

// absent matches the errors that come from a sample's files or variables not being there.
var absent = regexp.MustCompile(`no such file|cannot find|not found|does not exist|is not set|cancel`)

// A yaml block must parse. If it has a top-level key of the configuration file,
// it must also load, and each section must open as far as it can with no files
// and a context that has ended, which keeps it from reaching anything.
func TestDocsConfigurationsLoad(t *testing.T) {
	t.Setenv("PATH", "")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, s := range samples(t, "yaml") {
		t.Run(s.place, func(t *testing.T) {
			var document yaml.Node
			require.NoError(t, yaml.Unmarshal([]byte(s.text), &document))
			var keys map[string]yaml.Node
			_ = document.Decode(&keys) // a list has none
			isKey := func(f reflect.StructField) bool { _, has := keys[f.Tag.Get("yaml")]; return has }
			if !slices.ContainsFunc(reflect.VisibleFields(reflect.TypeFor[config]()), isKey) {
				return
			}
			h, err := sourceFlags{config: flagText(configFile(t, s.text))}.open(ended)
			if err == nil {
				h.close()
			} else {
				assert.Regexp(t, absent, err.Error())
			}
		})
	}
}

func TestDocsClientSettingsAreJSON(t *testing.T) {
	for _, s := range samples(t, "json") {
		assert.True(t, !strings.Contains(s.text, "mcpServers") || json.Valid([]byte(s.text)), s.place)
	}
}
