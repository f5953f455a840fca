package negotiate

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
)

// Curl hands requests to `curl --negotiate`, which reads any ticket cache that
// the system's Kerberos library does.
type Curl struct {
	CAFile, CertFile, KeyFile string
}

// RoundTrip implements http.RoundTripper, for GET.
func (c Curl) RoundTrip(r *http.Request) (*http.Response, error) {
	// --disable keeps ~/.curlrc out, which could turn on redirects.
	cmd := exec.CommandContext(r.Context(), "curl", "--disable", "--silent", "--show-error", "--globoff", "--http1.1",
		"--negotiate", "--user", ":", "--include", "--suppress-connect-headers", "--config", "-")
	cmd.Stdin = strings.NewReader(c.config(r))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot run curl: %w", err)
	}
	body := &curlBody{Reader: bufio.NewReader(stdout), cmd: cmd, stderr: &stderr}
	resp, err := lastHeader(body.Reader, r)
	if err != nil {
		_, _ = io.Copy(io.Discard, stdout)
		if failed := body.wait(); failed != nil {
			return nil, failed
		}
		return nil, fmt.Errorf("curl's output: %w", err)
	}
	resp.Body = body
	return resp, nil
}

// config goes to curl's stdin, since other users can read its arguments.
func (c Curl) config(r *http.Request) string {
	var b strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	option := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&b, "%s = \"%s\"\n", name, quote.Replace(value))
		}
	}
	option("url", r.URL.String())
	option("cacert", c.CAFile)
	option("cert", c.CertFile)
	option("key", c.KeyFile)
	for name := range r.Header {
		option("header", name+": "+r.Header.Get(name))
	}
	return b.String()
}

// lastHeader skips the challenges that curl has answered. It prints their
// headers, but not their bodies.
func lastHeader(out *bufio.Reader, r *http.Request) (*http.Response, error) {
	for {
		resp, err := http.ReadResponse(out, r)
		if err != nil {
			return nil, err
		}
		if next, _ := out.Peek(5); resp.StatusCode != http.StatusUnauthorized || string(next) != "HTTP/" {
			return resp, nil
		}
	}
}

type curlBody struct {
	*bufio.Reader
	cmd    *exec.Cmd
	stderr *bytes.Buffer
}

func (b *curlBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		if failed := b.wait(); failed != nil {
			return n, failed
		}
	}
	return n, err
}

func (b *curlBody) wait() error {
	if b.cmd.ProcessState == nil && b.cmd.Wait() != nil {
		return fmt.Errorf("curl failed: %s", strings.TrimSpace(b.stderr.String()))
	}
	return nil
}

func (b *curlBody) Close() error {
	if b.cmd.ProcessState == nil {
		_ = b.cmd.Process.Kill()
		_ = b.cmd.Wait()
	}
	return nil
}
