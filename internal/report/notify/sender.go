package notify

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const (
	urlKey      = "url"
	sendTimeout = 10 * time.Second
)

// errorCode matches replies such as Slack's channel_is_archived, which are safe to quote.
var errorCode = regexp.MustCompile(`^[a-z]+(_[a-z]+)+$`)

// Sender posts events. The URL is a credential, so no error holds any part of it.
type Sender struct {
	// Secrets is read for each event, so a corrected URL takes effect at the next attempt.
	Secrets   client.Reader
	Namespace string
}

// RefusedError is a reply other than 2xx.
type RefusedError struct {
	Status int
	// RetryAfter is how long the endpoint asked to be left alone, if it did.
	RetryAfter time.Duration
	code       string
}

func (e *RefusedError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the endpoint answered with status %d %s", e.Status, e.code))
}

// Send posts one event. It follows no redirect, which would turn the POST into a GET and lose the event.
func (s *Sender) Send(ctx context.Context, to *api.Notification, run *api.UpdateRun, entry *Entry) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	body, contentType, err := encode(to.Format, run, entry)
	if err != nil {
		return err
	}
	request, err := s.request(ctx, to.SecretRef, body)
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {contentType}, "User-Agent": {"sluice"}}
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return withoutAddress(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	return refusal(response, request.URL)
}

func (s *Sender) request(ctx context.Context, ref api.SecretReference, body []byte) (*http.Request, error) {
	key, secret := client.ObjectKey{Namespace: s.Namespace, Name: ref.Name}, &corev1.Secret{}
	if err := s.Secrets.Get(ctx, key, secret); err != nil {
		return nil, fmt.Errorf("Secret %s could not be read: %w", key, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSpace(string(secret.Data[urlKey])), bytes.NewReader(body))
	if err != nil || request.URL.Hostname() == "" || !slices.Contains([]string{"https", "http"}, request.URL.Scheme) {
		return nil, fmt.Errorf("Secret %s must have the key %s, with an https or http URL", key, urlKey)
	}
	return request, nil
}

// withoutAddress says what kind of failure it was. The errors themselves name the host.
func withoutAddress(ctx context.Context, err error) error {
	var errno syscall.Errno
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("the endpoint did not answer within %s", sendTimeout)
	case errors.As(err, new(*net.DNSError)):
		return errors.New("the endpoint's host name could not be resolved")
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return errors.New("the endpoint's certificate could not be verified")
	case errors.As(err, &errno):
		return fmt.Errorf("the endpoint could not be reached: %w", errno)
	}
	return errors.New("the connection to the endpoint broke, or it does not speak the URL's protocol")
}

func refusal(response *http.Response, address *url.URL) error {
	refused := &RefusedError{Status: response.StatusCode}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		refused.RetryAfter = time.Duration(seconds) * time.Second
	}
	if body, err := io.ReadAll(io.LimitReader(response.Body, 64)); err == nil && errorCode.Match(body) && !strings.Contains(address.String(), string(body)) {
		refused.code = string(body)
	}
	return refused
}
