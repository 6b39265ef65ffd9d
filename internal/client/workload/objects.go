package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation/path"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
)

const objectsPerPage, maxPageBytes = "100", 32 << 20

// ErrSecrets refuses a query for Secrets.
var ErrSecrets = errors.New("a check never reads Secrets")

var (
	apiVersionForm = regexp.MustCompile(`^([a-z0-9]([-.a-z0-9]*[a-z0-9])?/)?v[0-9][a-z0-9]*$`)
	kindForm       = regexp.MustCompile(`^[A-Za-z][-A-Za-z0-9]*$`)
)

// ObjectQuery asks for objects of any kind but Secret, by a name or by a selector.
type ObjectQuery struct {
	APIVersion, Kind, Namespace, Name string
	Selector                          labels.Selector
}

// String describes what is asked for, such as "Deployment shop/cart".
func (q ObjectQuery) String() string {
	if q.Selector == nil {
		return q.Kind + " " + strings.TrimPrefix(q.Namespace+"/"+q.Name, "/")
	}
	text := q.Kind
	if !q.Selector.Empty() {
		text += " with the labels " + q.Selector.String()
	}
	if q.Namespace != "" {
		text += " in namespace " + q.Namespace
	}
	return text
}

// IsSecrets reports whether a word is the kind or the resource of Secrets, in any case and with any group.
func IsSecrets(word string) bool {
	name, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(word)), ".")
	return slices.Contains([]string{"secret", "secrets", "secretlist"}, name)
}

// Validate makes sure that no part of the query can lead its request to another path.
func (q ObjectQuery) Validate() error {
	switch {
	case IsSecrets(q.Kind):
		return ErrSecrets
	case !apiVersionForm.MatchString(q.APIVersion):
		return fmt.Errorf("%q is not an apiVersion such as v1 or apps/v1", q.APIVersion)
	case !kindForm.MatchString(q.Kind):
		return fmt.Errorf("%q is not a kind such as Deployment", q.Kind)
	case q.Namespace != "" && len(validation.IsDNS1123Label(q.Namespace)) > 0:
		return fmt.Errorf("%q is not the name of a namespace", q.Namespace)
	case (q.Name == "") == (q.Selector == nil):
		return errors.New("it needs exactly one of name and selector. For every object, write selector: {}")
	case len(path.IsValidPathSegmentName(q.Name)) > 0:
		return fmt.Errorf("%q is not the name of an object", q.Name)
	}
	return nil
}

// EachObject visits the objects that a query finds, page by page, until visit returns false.
func (r Reader) EachObject(ctx context.Context, query ObjectQuery, visit func(*unstructured.Unstructured) bool) error {
	if err := query.Validate(); err != nil {
		return err
	}
	resource, err := r.resourceOf(ctx, query)
	if err != nil {
		return err
	}
	get := func() *rest.Request {
		return r.getIn(query.APIVersion).NamespaceIfScoped(query.Namespace, query.Namespace != "").Resource(resource)
	}
	if query.Selector == nil {
		object := &unstructured.Unstructured{}
		if err = decode(ctx, get().Name(query.Name), &object.Object); err == nil {
			visit(object)
		} else if !apierrors.IsNotFound(err) {
			return fmt.Errorf("reading %s: %w", query, err)
		}
		return nil
	}
	for next := ""; ; {
		var page struct {
			Metadata metav1.ListMeta  `json:"metadata"`
			Items    []map[string]any `json:"items"`
		}
		if err := decode(ctx, get().Param("labelSelector", query.Selector.String()).Param("limit", objectsPerPage).Param("continue", next), &page); err != nil {
			return fmt.Errorf("listing %s: %w", query, err)
		}
		for _, item := range page.Items {
			// The items of a built-in kind's list come without these.
			item["apiVersion"], item["kind"] = query.APIVersion, query.Kind
			if !visit(&unstructured.Unstructured{Object: item}) {
				return nil
			}
		}
		if next = page.Metadata.Continue; next == "" {
			return nil
		}
	}
}

// resourceOf asks the cluster for the kind's resource. A subresource is never one: logs and proxies are not objects.
func (r Reader) resourceOf(ctx context.Context, query ObjectQuery) (string, error) {
	var served metav1.APIResourceList
	if err := decode(ctx, r.getIn(query.APIVersion), &served); err != nil && !apierrors.IsNotFound(err) {
		return "", fmt.Errorf("reading the kinds of %s: %w", query.APIVersion, err)
	}
	i := slices.IndexFunc(served.APIResources, func(resource metav1.APIResource) bool {
		return resource.Kind == query.Kind && !strings.Contains(resource.Name, "/")
	})
	if i < 0 {
		return "", fmt.Errorf("the cluster has no kind %s in %s. See there: kubectl api-resources", query.Kind, query.APIVersion)
	}
	switch resource := served.APIResources[i]; {
	case IsSecrets(resource.Name):
		return "", ErrSecrets
	case resource.Namespaced && query.Namespace == "" && query.Selector == nil:
		return "", fmt.Errorf("a %s is in a namespace, so the check must name one", query.Kind)
	case !resource.Namespaced && query.Namespace != "":
		return "", fmt.Errorf("a %s is in no namespace, so the check must name none", query.Kind)
	default:
		return resource.Name, nil
	}
}

func (r Reader) getIn(apiVersion string) *rest.Request {
	root := "/api"
	if strings.Contains(apiVersion, "/") {
		root = "/apis"
	}
	return r.clientset.Discovery().RESTClient().Get().AbsPath(root, apiVersion).SetHeader("Accept", runtime.ContentTypeJSON)
}

func decode(ctx context.Context, request *rest.Request, into any) error {
	reply, err := request.Stream(ctx)
	if err != nil {
		return err
	}
	defer reply.Close()
	body, err := io.ReadAll(io.LimitReader(reply, maxPageBytes+1))
	switch {
	case err != nil:
		return err
	case len(body) > maxPageBytes:
		return errors.New("the reply is larger than 32 MiB")
	case json.Unmarshal(body, into) != nil:
		return errors.New("the reply is not JSON") // the decoder's own error may quote it
	}
	return nil
}
