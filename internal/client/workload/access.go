package workload

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/transport"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

var errReadOnly = errors.New("this client may only read the cluster")

// Reader reads one cluster. It has no method that writes, and does not give its client away.
type Reader struct {
	clientset kubernetes.Interface
}

// NewReader narrows a client to Sluice's reads.
func NewReader(clientset kubernetes.Interface) Reader { return Reader{clientset} }

// Read runs reads against a cluster, over a transport that refuses any other request. It may run them twice if a token has expired.
func Read[Result any](ctx context.Context, c *Connector, cluster *fleet.Cluster, read func(Reader, context.Context) (Result, error)) (Result, error) {
	wrap := func(next http.RoundTripper) http.RoundTripper { return readOnly{next} }
	return use(ctx, c, cluster, wrap, func(clientset kubernetes.Interface) (Result, error) { return read(NewReader(clientset), ctx) })
}

type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return r.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close() // a RoundTripper always closes the body
	}
	return nil, errReadOnly
}

// SystemUID returns the UID of the namespace kube-system, which tells one cluster from another.
func (r Reader) SystemUID(ctx context.Context) (types.UID, error) {
	namespace, err := r.clientset.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("reading namespace kube-system: %w", err)
	}
	return namespace.UID, nil
}

// Writer hands out clients that can change a cluster.
type Writer struct {
	connector *Connector
}

// NewWriter returns a Writer that shares the connector's connections.
func NewWriter(connector *Connector) Writer { return Writer{connector} }

// Write runs requests against a cluster. It may run them twice if a token has expired.
func (w Writer) Write(ctx context.Context, cluster *fleet.Cluster, write func(kubernetes.Interface) error) error {
	return w.write(ctx, cluster, func(next http.RoundTripper) http.RoundTripper { return next }, write)
}

// WriteAs is Write with only the rights that the cluster gives a user.
func (w Writer) WriteAs(ctx context.Context, cluster *fleet.Cluster, user string, write func(kubernetes.Interface) error) error {
	return w.write(ctx, cluster, func(next http.RoundTripper) http.RoundTripper {
		return transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: user}, next)
	}, write)
}

func (w Writer) write(ctx context.Context, cluster *fleet.Cluster, wrap transport.WrapperFunc, write func(kubernetes.Interface) error) error {
	_, err := use(ctx, w.connector, cluster, wrap, func(clientset kubernetes.Interface) (struct{}, error) { return struct{}{}, write(clientset) })
	return err
}
