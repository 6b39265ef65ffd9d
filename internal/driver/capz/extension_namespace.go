package capz

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RepairExtension points the ExtensionConfig at the namespace that Sluice runs in, and reports whether it had to.
// clusterctl's --target-namespace leaves it pointing at the default one, and CAPI does not start while an extension is unreachable.
// It acts only if the serving certificate is here and not there, so it never takes the hooks from another installation.
func RepairExtension(ctx context.Context, live client.Client, name, namespace string) (bool, error) {
	config := &runtimev1.ExtensionConfig{}
	if err := live.Get(ctx, client.ObjectKey{Name: name}, config); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	named, secret, injected := strings.Cut(config.Annotations[runtimev1.InjectCAFromSecretAnnotation], "/")
	if !injected || named == namespace || named != config.Spec.ClientConfig.Service.Namespace {
		return false, nil
	}
	if there, err := secretExists(ctx, live, named, secret); err != nil || there {
		return false, err
	}
	if here, err := secretExists(ctx, live, namespace, secret); err != nil || !here {
		return false, err
	}
	patch := client.MergeFromWithOptions(config.DeepCopy(), client.MergeFromWithOptimisticLock{})
	config.Annotations[runtimev1.InjectCAFromSecretAnnotation] = namespace + "/" + secret
	config.Spec.ClientConfig.Service.Namespace = namespace
	if err := live.Patch(ctx, config, patch); err != nil {
		return false, fmt.Errorf("pointing ExtensionConfig %q at namespace %q: %w", name, namespace, err)
	}
	return true, nil
}

func secretExists(ctx context.Context, live client.Reader, namespace, name string) (bool, error) {
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	err := live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, secret)
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}
