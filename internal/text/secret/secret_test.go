package secret

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Every secret here is made up, and has "hunter2" in it.
var (
	texts = []string{
		"jdbc:mysql://etl:hunter2@db/shop", "s3a://AKIA:9x/hunter2+y@bucket/a", "ftp://me:a/hunter2@host", "https://ghp_hunter2hunter2hunter2@git/x",
		"jdbc:oracle:thin:scott/hunter2@db:1521:x", "sqlplus -s scott/hunter2@db", "jdbc:sqlserver://db;user=a;Password=hunter2;x=1",
		"wasbs://c/x?sv=1&sig=hunter2&se=2", "/webhdfs/v1/a?op=OPEN&delegation=hunter2", "http://h/?a=1&amp;key=hunter2",
		"-Djavax.net.ssl.keyStorePassword=hunter2", "PGPASSWORD='a hunter2' psql", `"password=\"a hunter2\""`, "password=&quot;hunter2&quot;",
		"fs.azure.account.key.acme.blob.core.windows.net=hunter2", "fs.azure.sas.c.acme.blob.core.windows.net=hunter2",
		`{"password": "a hunter2"}`, `{\"token\":\"hunter2\"}`, "db.password = hunter2", "secretKey: hunter2", "Map(password -> hunter2)",
		`option("password", "hunter2")`, "OPTIONS (password 'hunter2')", "'fs.s3a.secret.key'='hunter2'", "IDENTIFIED BY 'hunter2'",
		"--password hunter2", "import --password a;hunter2 --table t", "[--password, hunter2]", "Authorization: Basic hunter2", "Bearer hunter2",
		"beeline -u jdbc:hive2:///default -n etl -p hunter2", "mysql -h db -P3306 -phunter2", "curl -u me:hunter2 x", "sshpass -p hunter2 ssh",
	}
	files = []string{
		"<name>db.password</name>\n<description>x</description>\n<value>\nhunter2\n</value>",
		"<name>a.password</name><description/><tag>x</tag><value>hunter2</value>", "<value>hunter2</value><source>x</source><name>b.password</name>",
		"<name>a.password</name><description><![CDATA[<b>]]></description><on-ambari-upgrade add='true'/><value>hunter2</value>",
		"<name>db.password</nam><vaule>hunter2</vaule>", "<name>a.secret</name><value>a</value><value>hunter2</value>",
		"<name>a.secret</name><value><!-- hunter2 --><![CDATA[<hunter2]]></value>", "<value>hunter2</value><name>db.pwd</name>",
		`<property name="a.token" final="true" value="hunter2"/>`, `<property value='hunter2' name='a.token'/>`,
		"<password>hunter2</password>", "<arg>--password</arg>\n<arg>hunter2</arg>", "<argument>-p</argument><argument>hunter2</argument>",
		"a=1\r\ndb.password a \\\r\n hunter2\r\n", "a=1\rdb.pass : a hunter2", "variables: {a: 1, token: hunter2}", "  private-key: |\n    hunter2\n",
	}
)

func TestSecretsAreHidden(t *testing.T) {
	for _, text := range texts {
		if got := Mask(text); strings.Contains(got, "hunter2") || Mask(got) != got {
			t.Errorf("%s gives %s, and then %s", text, got, Mask(got))
		}
	}
	for _, text := range append(files, texts...) {
		if got := MaskFile(text); strings.Contains(got, "hunter2") || len(got) != len(text) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	for _, text := range []string{
		"hdfs://nn:8020/user/etl@ACME.COM", "abfs://data@acme.dfs.core.windows.net/a", "--password ${db_password}", "--password-file /etl/db.pw",
		"db.password is a password in clear", "InvalidToken: token (HDFS_DELEGATION_TOKEN token 7 for etl) can't be found in cache",
		"Unrecognized token 'abc'", `no key "db.password", nor any like it`, "mapreduce.job.complete.cancel.delegation.tokens=false",
	} {
		if got := Mask(text); got != text {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestStatementsLoseLiteralsOnlyNearASecret(t *testing.T) {
	for text, want := range map[string]string{
		"select aes_decrypt(a, 'hunter2') from t": "select aes_decrypt(a, '***') from t",
		"select a from t where day = '2024'":      "select a from t where day = '2024'",
	} {
		if got := MaskStatement(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestValuesAreHiddenWhereverTheyTurnUp(t *testing.T) {
	var v Values
	for name, value := range map[string]string{"a.password": "hunter2", "b.password": "hive", "password.file": "/etc/db.pw", "queue": "nightly-1"} {
		v.Add(name, value)
	}
	const want = `*** is no "***" for the hive action in nightly-1, see /etc/db.pw`
	if got := v.Hide(`hunter2 is no "hive" for the hive action in nightly-1, see /etc/db.pw`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzMask(f *testing.F) {
	for _, text := range append(files, texts...) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := MaskFile(text); utf8.RuneCountInString(got) != utf8.RuneCountInString(text) || strings.Count(got, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q gives %q, in which places have moved", text, got)
		}
		if got := MaskStatement(text); utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Errorf("%q gives %q", text, got)
		}
	})
}
