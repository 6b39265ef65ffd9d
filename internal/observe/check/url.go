package check

import (
	"errors"
	"net/url"
	"strings"
)

// errNotURL stands in for the parser's error, which would quote the URL.
var errNotURL = errors.New("it is not a URL such as https://example.com/path")

// expandURL fills in a URL's path and query.
func expandURL(template string, resolve resolver) (*url.URL, error) {
	expanded, err := expand(template, &urlSyntax{}, resolve)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(expanded)
	switch {
	case err != nil, address.Scheme != "http" && address.Scheme != "https", address.Hostname() == "":
		return nil, errNotURL
	case address.User != nil:
		return nil, errors.New("the URL holds a user name. Put it and the password in a Secret, and name that in secretRef")
	case strings.Contains(address.RawQuery, " "):
		return nil, errors.New("the URL's query holds a space. Write %20")
	}
	return address, nil
}

type urlSyntax struct {
	passed string
}

func (u *urlSyntax) pass(text string) { u.passed += text }

func (u *urlSyntax) escape(value string) (string, error) {
	_, afterScheme, _ := strings.Cut(u.passed, "://")
	switch {
	case strings.ContainsAny(afterScheme, "?#"):
		return url.QueryEscape(value), nil
	case !strings.Contains(afterScheme, "/"):
		return "", errors.New("stands in the host, which would let a Cluster choose where the credentials go. Use it in the path or the query")
	case strings.Trim(value, ".") == "":
		return "", errors.New("is only dots, which would change the path")
	}
	return url.PathEscape(value), nil
}
