package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// request is what a check sends, apart from its credentials.
type request struct {
	method  api.HTTPMethod
	address *url.URL
	header  http.Header
	body    string
}

const contentType = "Content-Type"

var (
	credentialHeaders = []string{"Authorization", "Proxy-Authorization", "Cookie"}
	// transportHeaders decide where a request goes, and where it and its reply end.
	transportHeaders = []string{
		"Host", "Content-Length", "Transfer-Encoding", "Connection", "Proxy-Connection", "Keep-Alive", "Upgrade", "Te", "Trailer", "Expect", "Accept-Encoding",
	}
)

func requestOf(check *api.HTTPCheck, resolve resolver) (r request, err error) {
	r.method, r.header = check.Method, http.Header{}
	if r.address, err = expandURL(check.URL, resolve); err != nil {
		return r, fmt.Errorf("url: %w", err)
	}
	for _, header := range check.Headers.All() {
		value, err := expandHeader(header, resolve)
		if err = errors.Join(validateHeaderName(header.Name), err); err != nil {
			return r, fmt.Errorf("header %s: %w", header.Name, err)
		}
		r.header.Add(header.Name, value)
	}
	if r.body, err = expandBody(check, resolve); err != nil {
		return r, fmt.Errorf("body: %w", err)
	}
	if r.body != "" {
		r.header.Set(contentType, contentTypeOf(check))
	}
	return r, nil
}

func validateHeaderName(name string) error {
	// Many servers read an underscore as a hyphen.
	switch canonical := http.CanonicalHeaderKey(strings.ReplaceAll(name, "_", "-")); {
	case slices.Contains(credentialHeaders, canonical):
		return fmt.Errorf("%s would put credentials in the strategy. Put them in a Secret, and name that in secretRef", canonical)
	case slices.Contains(transportHeaders, canonical):
		return fmt.Errorf("%s is Sluice's to set", canonical)
	}
	return nil
}

func expandHeader(header api.HTTPHeader, resolve resolver) (string, error) {
	if strings.EqualFold(header.Name, contentType) && strings.Contains(header.Value, "$(") {
		return "", errors.New("the content type decides how values are escaped, so it cannot have a placeholder")
	}
	value, err := expand(header.Value, escaper(verbatim), resolve)
	if strings.ContainsFunc(value, unicode.IsControl) {
		return "", errors.New("its value holds a line break or another control character")
	}
	return value, err
}

// contentTypeOf returns the type that the check names or, with none, the one that its body looks like.
func contentTypeOf(check *api.HTTPCheck) string {
	for _, header := range check.Headers.All() {
		if strings.EqualFold(header.Name, contentType) {
			return header.Value
		}
	}
	if body := strings.TrimSpace(check.Body); strings.HasPrefix(body, "{") || strings.HasPrefix(body, "[") {
		return "application/json"
	}
	return "text/plain; charset=utf-8"
}

// expandBody escapes each value for the body's content type.
func expandBody(check *api.HTTPCheck, resolve resolver) (string, error) {
	if check.Body == "" {
		return "", nil
	}
	if check.Method != api.MethodPost {
		return "", errors.New("a GET has no body. Set method to POST")
	}
	switch media, _, _ := mime.ParseMediaType(contentTypeOf(check)); {
	case strings.HasSuffix(media, "/json"), strings.HasSuffix(media, "+json"):
		body, err := expand(check.Body, &jsonSyntax{}, resolve)
		if err == nil && !json.Valid([]byte(body)) {
			return "", errors.New("it is not JSON. If it is not meant to be, give a Content-Type header")
		}
		return body, err
	case media == "application/x-www-form-urlencoded":
		return expand(check.Body, escaper(url.QueryEscape), resolve)
	case strings.HasSuffix(media, "/xml"), strings.HasSuffix(media, "+xml"):
		return expand(check.Body, escaper(html.EscapeString), resolve)
	case media == "text/plain":
		return expand(check.Body, escaper(verbatim), resolve)
	}
	return expand(check.Body, unknownSyntax{}, resolve)
}

// escaper is a syntax in which a value is written the same way everywhere.
type escaper func(value string) string

func (escaper) pass(string)                           {}
func (e escaper) escape(value string) (string, error) { return e(value), nil }

func verbatim(value string) string { return value }

type unknownSyntax struct{}

func (unknownSyntax) pass(string) {}

func (unknownSyntax) escape(string) (string, error) {
	return "", errors.New("could not be kept as text in a body of this Content-Type. Use JSON, XML, a form or text/plain")
}

type jsonSyntax struct {
	inString, backslash bool
}

func (j *jsonSyntax) pass(text string) {
	for _, r := range text {
		if r == '"' && !j.backslash {
			j.inString = !j.inString
		}
		j.backslash = r == '\\' && !j.backslash
	}
}

func (j *jsonSyntax) escape(value string) (string, error) {
	switch {
	case !j.inString:
		return "", errors.New(`stands outside quotes, where its value would be JSON. Put it in a string, as in {"id": "…"}`)
	case j.backslash:
		return "", errors.New("follows a backslash, which would change its value")
	}
	quoted, err := json.Marshal(value)
	return string(quoted[1 : len(quoted)-1]), err
}
