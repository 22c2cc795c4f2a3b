package operate_test

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"match2/integration/rig"
	"match2/internal/demo/localnode"
	"match2/internal/weaviate/doctor"
	"match2/tools/testenv"
)

// serveTLS starts match2 serve with httptest's certificate for 127.0.0.1.
// It returns its URL and that certificate's file.
func serveTLS(t *testing.T, serviceKey string) (url, certificateFile string) {
	t.Helper()
	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "tls.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	certificateFile = write("CERTIFICATE", donor.Certificate().Raw)
	var port int
	require.NoError(t, localnode.FreePorts(&port))
	address := fmt.Sprint("127.0.0.1:", port)
	command := exec.CommandContext(t.Context(), testenv.Built(t, rig.Match2Binary),
		"serve", "--no-fetch", "--listen", address,
		"--tls-cert", certificateFile, "--tls-key", write("PRIVATE KEY", key))
	command.Env = append(os.Environ(), "MATCH2_API_KEY="+serviceKey)
	require.NoError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // The test's context has killed it.
	url = "https://" + address
	require.Eventually(t, func() bool {
		response, err := donor.Client().Get(url + "/.well-known/ready")
		return err == nil && response.Body.Close() == nil
	}, time.Minute, 100*time.Millisecond)
	return url, certificateFile
}

func TestScoringOverTLS(t *testing.T) {
	const serviceKey = "service-key"
	url, certificate := serveTLS(t, serviceKey)
	node := rig.StartNode(t, rig.WeaviateBinary, slices.Concat(keyed, []string{
		"ENABLE_MODULES=reranker-transformers," + module, "SSL_CERT_FILE=" + certificate, "MATCH2_URL=" + url,
		"MATCH2_API_KEY=" + serviceKey,
		"RERANKER_INFERENCE_API=" + strings.Replace(url, "//", "//:"+serviceKey+"@", 1),
	})...)
	a := newArchive(t, cluster{node.As(apiKey), apiKey}, "Secured", nil).fill(t, nil)
	a.run(t, "enable", "--question-property", "title", "--answer", "none").OK(t)
	want := a.rerank(t, "title")
	a.run(t, "enable", "--reranker", "reranker-transformers").OK(t)
	require.InDeltaMapValues(t, want, a.rerank(t, "title"), sameScore)

	t.Setenv("MATCH2_API_KEY", serviceKey)
	a.doctor(t, a.name, "--replica", url).has(t, doctor.Problem, "replicas", "unknown authority")
	t.Setenv("SSL_CERT_FILE", certificate)
	a.doctor(t, a.name, "--replica", url).has(t, doctor.OK, "replicas", "the doctor reaches "+url)
}

func TestTheServiceFinishesARequestAfterSIGTERM(t *testing.T) {
	service := rig.StartService(t)
	address := strings.TrimPrefix(service.URL(), "http://")
	connection, err := net.Dial("tcp", address)
	require.NoError(t, err)
	defer connection.Close()
	replies := bufio.NewReader(connection)
	reply := func() (int, string) {
		response, err := http.ReadResponse(replies, nil)
		require.NoError(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(text)
	}
	// "100 Continue" shows that the request has begun.
	// Its body is held back, so that all scoring comes after the signal.
	const body = `{"query": "undo a commit", "documents": ["How do I take back a commit?"]}`
	fmt.Fprintf(connection, "POST /v2/rerank HTTP/1.1\r\nHost: %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", address, len(body))
	status, _ := reply()
	require.Equal(t, http.StatusContinue, status)

	exitCode := make(chan int, 1)
	go func() { exitCode <- service.Stop() }()
	require.Eventually(t, func() bool {
		late, err := net.Dial("tcp", address)
		return err != nil || late.Close() != nil
	}, time.Minute, 20*time.Millisecond, "it must take no new connection")
	fmt.Fprint(connection, body)
	status, text := reply()
	require.Equal(t, http.StatusOK, status, text)
	require.Contains(t, text, "relevance_score")
	require.Zero(t, <-exitCode)
}
