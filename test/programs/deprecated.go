package programs

import "context"

// Kubernetes returns a directory that holds kube-apiserver and kubectl.
//
// Deprecated: use Fetch, or EnvtestDir.
func (c *Cache) Kubernetes(ctx context.Context) (string, error) { return c.EnvtestDir(ctx) }

// SelectCAPI returns Cluster API's manager at the version that CAPI_VERSION chooses.
//
// Deprecated: use Select.
func (c *Cache) SelectCAPI() (Program, error) { return c.Select(CAPI) }
