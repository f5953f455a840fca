package yarnclient_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/yarndoc/yarndoc/cluster"
	"github.com/yarndoc/yarndoc/yarnclient"
)

// resourceManager stands in for a cluster on which one application waits.
func resourceManager() *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/ws/v1/cluster/info", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"clusterInfo":{"haState":"ACTIVE"}}`)
	})
	mux.HandleFunc("/ws/v1/cluster/apps", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"apps":{"app":[{"id":"application_1700000000000_0042","state":"ACCEPTED","queue":"etl"}]}}`)
	})
	return httptest.NewServer(mux)
}

func Example() {
	rm := resourceManager()
	client, err := yarnclient.New(yarnclient.Options{ResourceManagers: []string{rm.URL}})
	if err != nil {
		log.Fatal(err)
	}
	waiting, err := client.Apps(context.Background(), yarnclient.AppFilter{States: []string{"ACCEPTED"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, app := range waiting {
		fmt.Println(app.ID, "waits in", app.Queue)
	}
	rm.Close()
	// Output: application_1700000000000_0042 waits in etl
}

func ExampleClient_App() {
	rm := resourceManager()
	client, err := yarnclient.New(yarnclient.Options{ResourceManagers: []string{rm.URL}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := client.App(context.Background(), "application_1700000000000_0007"); errors.Is(err, yarnclient.ErrNotFound) {
		fmt.Println("the ResourceManager has forgotten it")
	}
	rm.Close()
	// Output: the ResourceManager has forgotten it
}

func ExampleParseID() {
	id, err := yarnclient.ParseID("Container container_e17_1700000000000_0042_01_000003 is running beyond its limit")
	fmt.Println(id.Kind, id.Value, err)
	// Output: application application_1700000000000_0042 <nil>
}

func ExampleDiscover() {
	c, err := cluster.Load(cluster.Options{Set: []cluster.Change{{Key: "yarn.resourcemanager.hostname", Value: "rm.example.com"}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(yarnclient.Discover(c).ResourceManagers)
	// Output: [http://rm.example.com:8088]
}
