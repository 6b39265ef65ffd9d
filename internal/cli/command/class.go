package command

import (
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// ClassNames lists the ClusterClasses of all namespaces, each name once.
func ClassNames(ctx context.Context, reader client.Reader) ([]string, error) {
	names, err := namesOf(ctx, reader, clusterv1.GroupVersion.WithKind("ClusterClassList"))
	slices.Sort(names)
	return slices.Compact(names), err
}

// className is a flag that names a ClusterClass.
type className api.ClassName

func (c *className) String() string { return string(*c) }

func (c *className) Type() string { return "name" }

func (c *className) Set(text string) error {
	switch text = strings.TrimSpace(text); {
	case strings.Contains(text, "/"):
		return errors.New("give the name alone: each cluster finds the class in the namespace of the one that it has now")
	case len(validation.IsDNS1123Subdomain(text)) > 0:
		return errors.New("the name of a ClusterClass has up to 253 lower-case letters, digits, dashes and dots, such as aks-v2")
	}
	*c = className(text)
	return nil
}

// classUpgrade is Upgrade where some flag speaks of a class.
func (f *UpgradeFlags) classUpgrade() (api.Upgrade, error) {
	switch {
	case f.class.Name == "":
		return api.Upgrade{}, Usagef("--class is missing: give the ClusterClass to move to")
	case f.target.IsSet():
		return api.Upgrade{}, Usagef("--class leaves the Kubernetes version alone, so it takes no --to. Make one run for each")
	case f.isGiven("type") && f.upgradeType != api.UpgradeClusterClass:
		return api.Upgrade{}, Usagef("--class makes a run of the type ClusterClass, so it takes no --type %s", f.upgradeType)
	case f.isGiven("node-image-selection"):
		return api.Upgrade{}, Usagef("--class chooses no node images, so it takes no --node-image-selection")
	case f.class.From == f.class.Name:
		return api.Upgrade{}, Usagef("--from-class and --class are both %s. To roll out an edit, make it in a copy of the class that has another name", f.class.Name)
	}
	return api.Upgrade{Type: api.UpgradeClusterClass, ClusterClass: f.class}, nil
}
