package yarnclient

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/yarndoc/yarndoc/yarnclient/internal/wire"
)

// ErrNotFound matches the error for an id that a server does not know.
var ErrNotFound = errors.New("not found")

// Error is a call that failed.
type Error struct {
	// Server is its kind, such as "ResourceManager".
	Server string
	// URL has no query and no credentials.
	URL string
	// Status is the HTTP status, or 0 if there was no reply.
	Status int
	// Exception is the Java exception's name, or Oozie's error code.
	Exception string
	// Cause is one clause, without the server.
	Cause string

	err error
}

func (e *Error) Error() string { return fmt.Sprintf("%s %s: %s", e.Server, e.URL, e.Cause) }

// Unwrap returns what kept a reply from coming, such as context.Canceled, or nil.
func (e *Error) Unwrap() error { return e.err }

// Is makes errors.Is find ErrNotFound. Hadoop also answers 404 for any
// IOException, and Oozie answers 400 for an unknown job.
func (e *Error) Is(target error) bool {
	unknown := e.Status == http.StatusNotFound && (e.Exception == "" || strings.Contains(e.Exception, "NotFound"))
	return target == ErrNotFound && (unknown || e.Exception == "E0604" || e.Exception == "E0605")
}

func (k call) fail(status int, cause string) *Error {
	return &Error{Server: k.server, URL: k.root.String() + k.path, Status: status, Cause: cause}
}

func (k call) unreachable(ctx context.Context, err error) *Error {
	// A url.Error repeats the URL with its query.
	if whole, ok := errors.AsType[*url.Error](err); ok {
		err = whole.Err
	}
	e := k.fail(0, err.Error())
	e.err = err
	switch {
	case errors.As(err, &permanent{}):
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		e.Cause, e.err = errStalled.Error(), ctx.Err()
	case distrusted(err):
		e.Cause += "; for a private CA, give its certificate"
	}
	return e
}

func distrusted(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}

func (k call) refused(r reply) *Error {
	e := k.fail(r.status, fmt.Sprintf("HTTP %d %s", r.status, http.StatusText(r.status)))
	body, _ := wire.Parse(r.body)
	remote := body.Get("RemoteException")
	e.Exception = remote.Get("exception").Text() + r.header.Get("oozie-error-code")
	message := remote.Get("message").Text() + r.header.Get("oozie-error-message")
	challenge, _, _ := strings.Cut(r.header.Get("WWW-Authenticate"), " ")
	switch {
	case message != "":
		message, _, _ = strings.Cut(message, "\n")
		e.Cause += fmt.Sprintf(": %.300s", message)
	case e.Exception != "":
		e.Cause += ": " + e.Exception
	case strings.EqualFold(challenge, "Basic"):
		e.Cause += ": it wants a valid user and password"
	case challenge == "Negotiate":
		e.Cause += ": it did not take a Kerberos ticket; run kinit"
	case challenge != "":
		e.Cause += ": it wants a user name"
	}
	return e
}
