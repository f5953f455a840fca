package yarnclient_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"os"
	"strings"
	"testing"

	"github.com/yarndoc/yarndoc/yarnclient"
)

// standbyTape is what a client that knows only a standby was told, by URL.
type standbyTape struct {
	RecordedBy, Standby, App string
	NoneActive, OneActive    map[string]string
}

func standbyTapePath(version string) string { return "testdata/standby-" + version + ".json" }

func (tape standbyTape) save(t *testing.T, version string) {
	if os.Getenv("GOLDIE_UPDATE") == "" {
		return
	}
	text, err := json.MarshalIndent(tape, "", " ")
	if err == nil {
		err = os.WriteFile(standbyTapePath(version), text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}

type tapeTransport func(*http.Request) (*http.Response, error)

func (f tapeTransport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// taped gives options that name only the first ResourceManager, and record the
// last reply to each URL, which is the one that follows the login.
func (s *secure) taped(t *testing.T, replies *map[string]string) yarnclient.Options {
	ca, err := os.ReadFile(s.pair.CAFile)
	if err != nil {
		t.Fatal(err)
	}
	network := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}}
	network.TLSClientConfig.RootCAs.AppendCertsFromPEM(ca)
	*replies = map[string]string{}
	o := s.options
	o.ResourceManagers, o.TrustedHosts = o.ResourceManagers[:1], []string{"localhost"}
	o.Transport = tapeTransport(func(r *http.Request) (*http.Response, error) {
		reply, err := network.RoundTrip(r)
		if err != nil {
			return nil, err
		}
		header := reply.Header
		reply.Header = header.Clone()
		reply.Header.Del("Set-Cookie")
		reply.Header.Del("WWW-Authenticate")
		text, err := httputil.DumpResponse(reply, true)
		(*replies)[r.URL.String()], reply.Header = string(text), header
		return reply, err
	})
	return o
}

func TestRecordedStandby(t *testing.T) {
	for _, version := range secureVersions {
		t.Run(version, func(t *testing.T) {
			var tape standbyTape
			text, err := os.ReadFile(standbyTapePath(version))
			if err == nil {
				err = json.Unmarshal(text, &tape)
			}
			if err != nil {
				t.Fatal(err)
			}
			replay := func(replies map[string]string) yarnclient.Options {
				return yarnclient.Options{ResourceManagers: []string{tape.Standby}, Transport: tapeTransport(func(r *http.Request) (*http.Response, error) {
					reply, ok := replies[r.URL.String()]
					if !ok {
						return nil, fmt.Errorf("%s is not on the tape; GOLDIE_UPDATE=true make lab-secure records it", r.URL)
					}
					return http.ReadResponse(bufio.NewReader(strings.NewReader(reply)), r)
				})}
			}
			s := secure{app: tape.App}
			s.fails(t, replay(tape.NoneActive), noneActive)
			s.sees(t, s.client(t, replay(tape.OneActive)))
		})
	}
}
