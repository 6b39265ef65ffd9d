package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const maxReplyBytes = 1 << 20

// exchange is one measurement's request. It remembers what it sent in confidence, since a server may quote that in an error.
type exchange struct {
	// value is what the reply gave, in numbers only: a body may hold secrets.
	value        string
	logins       *logins
	confidential []string
	dryRun       bool
}

// errDryRun ends a dry run that has found nothing wrong.
var errDryRun = errors.New("a dry run sends nothing")

type reply struct {
	status int
	body   []byte
}

// send follows no redirect: one could take the credentials elsewhere, or end on a login page whose status is 200.
// Its errors name the host only, because a path or a query can hold a key.
func (e *exchange) send(ctx context.Context, asked request, secret *api.SecretReference) (reply, error) {
	address := asked.address
	login, err := e.logins.get(ctx, secret)
	if err != nil {
		return reply{}, err
	}
	e.confidential = append(e.confidential, login.confidential...)
	request, err := http.NewRequestWithContext(ctx, string(cmp.Or(asked.method, api.MethodGet)), address.String(), strings.NewReader(asked.body))
	if err != nil {
		return reply{}, errNotURL
	}
	request.Header = http.Header{"User-Agent": {"sluice"}, "Accept": {"application/json, */*"}, "Cache-Control": {"no-cache"}}
	maps.Copy(request.Header, asked.header)
	if scheme, credential, err := login.authorization(ctx, address); err != nil {
		return reply{}, err
	} else if credential != "" {
		e.confidential = append(e.confidential, credential)
		request.Header.Set("Authorization", scheme+" "+credential)
	}
	if e.dryRun {
		return reply{}, errDryRun
	}
	response, err := login.transport.RoundTrip(request)
	if err != nil {
		return reply{}, fmt.Errorf("%s did not answer: %w", address.Host, networkProblem(ctx, err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return reply{}, fmt.Errorf("the reply from %s broke off: %w", address.Host, networkProblem(ctx, err))
	case len(body) > maxReplyBytes:
		return reply{}, fmt.Errorf("the reply from %s is larger than 1 MiB. Ask for less", address.Host)
	}
	return reply{status: response.StatusCode, body: body}, nil
}

// networkProblem leaves out ports and addresses, so that the message stays the same while the problem does.
func networkProblem(ctx context.Context, err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		err = errors.New("no such host")
	} else if ok {
		err = errors.New("its name could not be looked up")
	} else if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err
	}
	return cmp.Or(context.Cause(ctx), err)
}

// keepQuery adds the query that a user wrote in a URL to what is confidential.
func (e *exchange) keepQuery(address *url.URL) {
	// A shorter value is no key, and hiding every "1" or "green" would garble the message.
	const shortestKey = 12
	e.confidential = append(e.confidential, address.RawQuery)
	for _, values := range address.Query() {
		for _, value := range values {
			if len(value) >= shortestKey {
				e.confidential = append(e.confidential, value, url.QueryEscape(value))
			}
		}
	}
}

func (e *exchange) redact(text string) string {
	slices.SortFunc(e.confidential, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range e.confidential {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}
