package rest_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/testkit"
)

// contract holds replies against the served document, with a validator that Assay itself does not use.
type contract struct {
	routes   *http.ServeMux
	compiler *jsonschema.Compiler
}

func contractOf(t *testing.T, s *testkit.Served) contract {
	t.Helper()
	_, content := s.Do("", "GET /openapi.json", "")
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(content))
	testkit.Must(t, err)
	c := contract{http.NewServeMux(), jsonschema.NewCompiler()}
	testkit.Must(t, c.compiler.AddResource("mem:///openapi.json", document))
	paths, _ := field(t, content, "paths").(map[string]any)
	for path, item := range paths {
		methods, _ := item.(map[string]any)
		for method := range methods {
			c.routes.Handle(strings.ToUpper(method)+" "+path, http.NotFoundHandler())
		}
	}
	return c
}

func (c contract) check(t *testing.T, request string, status int, body string) {
	t.Helper()
	method, target, _ := strings.Cut(request, " ")
	_, pattern := c.routes.Handler(httptest.NewRequest(method, target, nil))
	_, path, _ := strings.Cut(pattern, " ")
	reply := strconv.Itoa(status) + "/content/application~1json"
	if status >= 400 {
		path, method, reply = "/healthz", "GET", "default/content/application~1problem+json"
	} else if strings.Contains(path, "/export") && method == http.MethodGet {
		return
	}
	schema, err := c.compiler.Compile("mem:///openapi.json#/paths/" + url.PathEscape(strings.ReplaceAll(path, "/", "~1")) + "/" + strings.ToLower(method) + "/responses/" + reply + "/schema")
	testkit.Must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Errorf("%s: %.700v", request, err)
	}
}

func TestOthersClientsReadTheDocumentAndTheStreams(t *testing.T) {
	s := testkit.Serve(t, testkit.WithSample(t))
	client := testkit.Python(t, "testdata/client.py", s.URL, t.TempDir())
	client.Env = append(os.Environ(), "ASSAY_TOKEN="+s.Tokens[access.Analyst])
	if output, err := client.CombinedOutput(); err != nil || !strings.HasSuffix(string(output), "all held\n") {
		t.Errorf("%v: %s", err, output)
	}
}
