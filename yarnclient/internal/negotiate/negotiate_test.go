package negotiate

import (
	"errors"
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
