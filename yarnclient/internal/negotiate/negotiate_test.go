package negotiate

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCachesThatCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"krb5.conf": "includedir " + filepath.Join(dir, "d") + "\n[libdefaults]\ndns_canonicalize_hostname = fallback\n",
		"d/kcm":     "[libdefaults]\n default_ccache_name = KCM:\n",
		"empty":     "",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("KRB5_CONFIG", filepath.Join(dir, "krb5.conf"))
	for cache, want := range map[string]string{
		"": "of type KCM", "KEYRING:persistent:0": "of type KEYRING",
		"FILE:" + filepath.Join(dir, "empty"): "empty or damaged", filepath.Join(dir, "absent"): "run kinit",
	} {
		t.Setenv("KRB5CCNAME", cache)
		err := new(Kerberos).Sign(httptest.NewRequest(http.MethodGet, "http://localhost/", nil))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("cache %q: got %v, want %q", cache, err, want)
		}
	}
}

func TestAProfileIsReadAsMITReadsIt(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	first := write("first", "[libdefaults]\r\n A.TEST = {\r\n default_realm = NO\r\n }\r\n default_realm = A.TEST\r\n permitted_enctypes = DEFAULT -aes, -des3\r\n"+
		"[realms]\n A.TEST = {\n names = {\n kdc = no\n }\n kdc = one.test # the first\n }\n B.TEST =\n {\n kdc = [::1]\n }*\n[domain_realm]\n a.test = A.TEST\n")
	second := write("second", "[libdefaults]\n default_realm = B.TEST\n[realms]\n A.TEST = {\n kdc = two.test:750\n }\n B.TEST = {\n kdc = no\n }\n")
	p, err := readProfile(strings.Join([]string{first, filepath.Join(dir, "absent"), second}, string(filepath.ListSeparator)))
	if err != nil {
		t.Fatal(err)
	}
	c := p.config()
	got := fmt.Sprintln(c.LibDefaults.DefaultRealm, c.Realms[0].KDC, c.Realms[1].KDC, c.ResolveRealm("rm.a.test"), c.LibDefaults.DNSLookupKDC, c.LibDefaults.DefaultTGSEnctypeIDs)
	if want := "A.TEST [one.test:88 two.test:750] [[::1]:88] A.TEST true [23]\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for text, want := range map[string]string{
		"[realms]\n}\n": "bad:2: this } closes no block", "[realms]\n\nkdc\n": "bad:3: the line is not",
		"include " + filepath.Join(dir, "bad"): "nest more than", "include " + filepath.Join(dir, "absent"): "absent",
	} {
		if _, err := readProfile(write("bad", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzProfile leaves out the directives, which would open whatever file they name.
func FuzzProfile(f *testing.F) {
	f.Add("[libdefaults]*\n default_realm = A\n permitted_enctypes = DEFAULT -aes128-cts\n default_ccache_name = FILE:/a%{uid}\n" +
		"[realms]\n A = {\n  kdc = \"kdc.invalid:88\"\n  a = {\n  }*\n }\n[domain_realm]\n .a = A\n")
	f.Fuzz(func(t *testing.T, text string) {
		var p profile
		var at []string
		for line := range strings.Lines(text) {
			var err error
			if at, err = p.readLine(at, strings.TrimSpace(line)); err != nil {
				return
			}
		}
		if p.defaultCache(); p.config() == nil {
			t.Error("there is no configuration")
		}
	})
}
