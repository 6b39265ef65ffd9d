package memapi

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Interceptor stands between a client and the server for each write. It calls send, or does not, and returns what the client hears.
type Interceptor func(object client.Object, send func() error) error

// Client reads from the server itself, and writes as one user. The methods that it does not define panic.
type Client struct {
	client.Client
	// Intercept may be nil. It does not see dry runs.
	Intercept Interceptor
	// FieldManager is named in each write, if it is set.
	FieldManager string

	server *Server
	user   authenticationv1.UserInfo
}

// Client returns a client for a user.
func (s *Server) Client(user string, groups ...string) *Client {
	return &Client{server: s, user: authenticationv1.UserInfo{Username: user, Groups: groups}}
}

// Scheme returns the server's.
func (c *Client) Scheme() *runtime.Scheme { return c.server.scheme }

// Get reads one object.
func (c *Client) Get(ctx context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	k := c.server.kindOf(into)
	return c.server.store(k).read(k, key, into, false)
}

// List selects by namespace, labels and string fields of the spec.
func (c *Client) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	k, chosen := c.server.kindOf(into), (&client.ListOptions{}).ApplyOptions(options)
	return c.server.store(k).list(k, into, chosen, func(object client.Object, field, value string) (bool, error) {
		if !c.server.Schemas.selectable(k, field) {
			return false, apierrors.NewBadRequest("field label not supported: " + field)
		}
		name := strings.TrimPrefix(field, "spec.")
		return part(object, "Spec").FieldByName(strings.ToUpper(name[:1])+name[1:]).String() == value, nil
	}, sharesObjects(chosen.UnsafeDisableDeepCopy))
}

func sharesObjects(option *bool) bool { return option != nil && *option }

// Create stores a new object, without its status.
func (c *Client) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	return c.write(ctx, object, (&client.CreateOptions{}).ApplyOptions(options).DryRun, func(r *request) error {
		r.Old, r.New = nil, r.kind.new()
		if err := r.kind.copyInto(object, r.New, false); err != nil {
			return err
		}
		return c.server.create(ctx, r)
	})
}

// Update replaces an object, but for its status.
func (c *Client) Update(ctx context.Context, object client.Object, options ...client.UpdateOption) error {
	return c.update(ctx, object, (&client.UpdateOptions{}).ApplyOptions(options).DryRun, false)
}

// Patch applies a merge patch or a JSON patch.
func (c *Client) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	chosen, writer := (&client.PatchOptions{}).ApplyOptions(options), *c
	writer.FieldManager = cmp.Or(chosen.FieldManager, c.FieldManager)
	return writer.patch(ctx, object, patch, chosen.DryRun, false)
}

// Delete removes an object, or marks it if it has finalizers.
func (c *Client) Delete(ctx context.Context, object client.Object, options ...client.DeleteOption) error {
	chosen := (&client.DeleteOptions{}).ApplyOptions(options)
	return c.writeExisting(ctx, clone(object), chosen.DryRun, func(r *request) error { return c.server.delete(ctx, r, chosen.Preconditions) })
}

// Status writes the status subresource.
func (c *Client) Status() client.SubResourceWriter { return statusWriter{client: c} }

type statusWriter struct {
	client.SubResourceWriter
	client *Client
}

func (w statusWriter) Update(ctx context.Context, object client.Object, _ ...client.SubResourceUpdateOption) error {
	return w.client.update(ctx, object, nil, true)
}

func (w statusWriter) Patch(ctx context.Context, object client.Object, patch client.Patch, _ ...client.SubResourcePatchOption) error {
	return w.client.patch(ctx, object, patch, nil, true)
}

func (c *Client) update(ctx context.Context, object client.Object, dryRun []string, status bool) error {
	return c.writeExisting(ctx, object, dryRun, func(r *request) error {
		r.status, r.New = status, r.kind.new()
		if err := r.kind.copyInto(object, r.New, false); err != nil {
			return err
		}
		return c.server.update(ctx, r)
	})
}

func (c *Client) patch(ctx context.Context, object client.Object, patch client.Patch, dryRun []string, status bool) error {
	data, err := patch.Data(object)
	if err != nil {
		return err
	}
	return c.writeExisting(ctx, object, dryRun, func(r *request) error {
		r.status, r.New = status, r.Old
		if string(data) == "{}" {
			return nil
		}
		if r.New, err = applyPatch(r.kind, r.Old, patch.Type(), data); err != nil {
			return apierrors.NewBadRequest(err.Error())
		}
		return c.server.update(ctx, r)
	})
}

func applyPatch(k *kind, old client.Object, patchType types.PatchType, patch []byte) (client.Object, error) {
	document, err := k.encode(old)
	if err != nil {
		return nil, err
	}
	switch patchType {
	case types.MergePatchType:
		document, err = jsonpatch.MergePatch(document, patch)
	case types.JSONPatchType:
		var operations jsonpatch.Patch
		if operations, err = jsonpatch.DecodePatch(patch); err == nil {
			document, err = operations.Apply(document)
		}
	default:
		err = fmt.Errorf("a patch of type %s is not supported", patchType)
	}
	if err != nil {
		return nil, err
	}
	patched := k.new()
	return patched, json.Unmarshal(document, patched)
}

func (c *Client) writeExisting(ctx context.Context, object client.Object, dryRun []string, do func(*request) error) error {
	return c.write(ctx, object, dryRun, func(r *request) error {
		if r.Old == nil {
			return apierrors.NewNotFound(r.kind.resource, object.GetName())
		}
		return do(r)
	})
}

// write fills the object in with the server's reply, unless that is lost.
func (c *Client) write(ctx context.Context, object client.Object, dryRun []string, do func(*request) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r := &request{kind: c.server.kindOf(object), user: c.user, dryRun: len(dryRun) > 0, fieldManager: c.FieldManager}
	send := func() error {
		r.Old = c.server.store(r.kind).get(client.ObjectKeyFromObject(object))
		return do(r)
	}
	var err error
	if c.Intercept == nil || r.dryRun {
		err = send()
	} else {
		err = c.Intercept(object, send)
	}
	if err != nil || r.New == nil {
		return err
	}
	return r.kind.copyInto(r.New, object, false)
}
