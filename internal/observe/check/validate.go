package check

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const maxTimeout = time.Minute

// Validate finds what would keep a check from ever passing, without calling anything. A gate's check is not perCluster.
func Validate(check *api.Check, perCluster bool, path *field.Path) field.ErrorList {
	var problems field.ErrorList
	// The value is left out of each error, since a URL may hold a key.
	report := func(at *field.Path, err error) {
		if err != nil {
			problems = append(problems, field.Invalid(at, field.OmitValueType{}, err.Error()))
		}
	}
	report(path.Child("interval"), validateDuration(check.Interval, 24*time.Hour))
	report(path.Child("timeout"), validateDuration(check.Timeout, maxTimeout))
	if prometheus, at := check.Prometheus, path.Child("prometheus"); prometheus != nil {
		report(at.Child("address"), errorOf(expandURL(prometheus.Address, samples(perCluster))))
		report(at.Child("query"), errorOf(expandPromQL(prometheus.Query, samples(perCluster))))
		report(at.Child("pass"), validatePass(prometheusPass, prometheus.Pass))
		report(at.Child("secretRef", "name"), validateSecretName(prometheus.SecretRef))
	}
	if http, at := check.HTTP, path.Child("http"); http != nil {
		report(at.Child("url"), errorOf(expandURL(http.URL, samples(perCluster))))
		report(at.Child("pass"), validatePass(httpPass, http.Pass))
		report(at.Child("secretRef", "name"), validateSecretName(http.SecretRef))
	}
	return problems
}

func errorOf[T any](_ T, err error) error { return err }

func validateDuration(duration api.Duration, longest time.Duration) error {
	if duration == "" {
		return nil
	}
	length, err := duration.Parse()
	if outOfRange := length < time.Second || length > longest; err == nil && outOfRange {
		return fmt.Errorf("%s is not between 1s and %s", duration, api.DurationOf(longest))
	}
	return err
}

func validatePass(language language, source string) error {
	// In a string one would compile, and be compared as it stands.
	for _, rest := range strings.Split(source, "$(")[1:] {
		if name, _, _ := strings.Cut(rest, ")"); allowed(name, true) == nil {
			return fmt.Errorf("$(%s) is not replaced in pass. Use it in the query or the URL", name)
		}
	}
	return errorOf(language.compile(source))
}

func validateSecretName(ref *api.SecretReference) error {
	if ref != nil && len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return fmt.Errorf("%q is not the name of a Secret. It must be in Sluice's own namespace", ref.Name)
	}
	return nil
}
