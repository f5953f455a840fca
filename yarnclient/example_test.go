package yarnclient_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/yarndoc/yarndoc/yarnclient"
)

func Example() {
	rm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"clusterInfo":{"haState":"ACTIVE"},
			"app":{"id":"application_1700000000000_0042","state":"ACCEPTED","queue":"etl"}}`)
	}))
	client, err := yarnclient.New(yarnclient.Options{ResourceManagers: []string{rm.URL}})
	if err != nil {
		log.Fatal(err)
	}
	id, _ := yarnclient.ParseID("job_1700000000000_0042")
	app, err := client.App(context.Background(), id.Value)
	rm.Close()
	fmt.Println(app.ID, app.State, app.Queue, err)
	// Output: application_1700000000000_0042 ACCEPTED etl <nil>
}
