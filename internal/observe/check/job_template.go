package check

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// What Sluice notes on its Jobs.
const (
	checkLabel          = "sluice.dev/check"
	occasionLabel       = "sluice.dev/occasion"
	variantAnnotation   = "sluice.dev/variant"
	numberAnnotation    = "sluice.dev/number"
	badBeforeAnnotation = "sluice.dev/failed-before"
)

const (
	maxJobTimeout    = time.Hour
	maxTemplateBytes = 32 << 10
	// deadlineGrace lets Sluice read the log of a Job that has timed out, before Kubernetes deletes its pod.
	deadlineGrace = time.Minute
	// jobTTL is how long a result waits for a manager that is down.
	jobTTL = 24 * time.Hour
)

// NewJob returns the Job for one try of a check.
func NewJob(request *fleet.CheckRequest, try fleet.JobTry) (*batchv1.Job, error) {
	id, check := request.ID, request.Check
	template, problems := podTemplate(check.Job, valuesOf(request.Subject), field.NewPath("template"))
	if len(problems) > 0 {
		return nil, fmt.Errorf("%s: %s", problems[0].Field, cmp.Or(problems[0].Detail, problems[0].Type.String()))
	}
	const longestName = 30 // with the rest, the Job's name fits a label
	name := strings.TrimRight(string(id.Name[:min(len(id.Name), longestName)]), "-")
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: string(check.Job.Namespace), Name: fmt.Sprintf("sluice-%s-%s-%d", name, fleet.Hash(id.JobLabel(), id.Variant), try.Number),
			Labels: map[string]string{checkLabel: string(id.Name), occasionLabel: id.JobLabel(), api.RunLabel: request.Subject.Run},
			Annotations: map[string]string{
				variantAnnotation: id.Variant, numberAnnotation: strconv.Itoa(try.Number), badBeforeAnnotation: strconv.Itoa(try.BadBefore),
			},
		},
		Spec: batchv1.JobSpec{
			Template: *template, BackoffLimit: new(int32(0)),
			ActiveDeadlineSeconds:   new(int64((check.Timeout.Or(api.DefaultJobTimeout) + deadlineGrace).Seconds())),
			TTLSecondsAfterFinished: new(int32(jobTTL.Seconds())),
			// A pod that loses its node has not failed the check.
			PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
				Action:          batchv1.PodFailurePolicyActionIgnore,
				OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
			}}},
		},
	}, nil
}

// podTemplate decodes a check's template, and fills in its placeholders.
func podTemplate(check *api.JobCheck, resolve resolver, path *field.Path) (*corev1.PodTemplateSpec, field.ErrorList) {
	template, problems := decodeTemplate(check.Template.Raw, path)
	if len(problems) > 0 {
		return nil, field.ErrorList(problems)
	}
	spec, at := &template.Spec, path.Child("spec")
	if spec.RestartPolicy = cmp.Or(spec.RestartPolicy, corev1.RestartPolicyNever); spec.RestartPolicy != corev1.RestartPolicyNever {
		problems.report(at.Child("restartPolicy"), errors.New("it must be Never, or be left out. To run a Job again that has failed, raise failureLimit"))
	}
	if len(spec.Containers) == 0 {
		problems = append(problems, field.Required(at.Child("containers"), "a Job needs a container"))
	}
	problems.report(path, strayPlaceholder(template))
	for i := range spec.InitContainers {
		problems = append(problems, fillContainer(&spec.InitContainers[i], resolve, at.Child("initContainers").Index(i))...)
	}
	for i := range spec.Containers {
		problems = append(problems, fillContainer(&spec.Containers[i], resolve, at.Child("containers").Index(i))...)
	}
	return template, field.ErrorList(problems)
}

// decodeTemplate does what the CRD's schema does for every other field.
func decodeTemplate(raw []byte, path *field.Path) (_ *corev1.PodTemplateSpec, problems problemList) {
	if len(raw) > maxTemplateBytes {
		problems.report(path, errors.New("it is larger than 32 KiB. Put its scripts in the image or in a ConfigMap"))
		return nil, problems
	}
	template := &corev1.PodTemplateSpec{}
	unknown, err := strictjson.UnmarshalStrict(raw, template)
	// Only the standard decoder's error has the field apart.
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(raw, new(corev1.PodTemplateSpec))); ok && err != nil {
		at := pathAtOffset(raw, mistyped.Offset, path)
		return nil, append(problems, field.TypeInvalid(at, field.OmitValueType{}, fmt.Sprintf("must be of type %s, not %s", mistyped.Type, mistyped.Value)))
	}
	problems.report(path, err)
	for _, problem := range unknown {
		if at, ok := errors.AsType[strictjson.FieldError](problem); ok && at.FieldPath() == "spec.template" {
			problems.report(path.Child(at.FieldPath()), errors.New("unknown field. The template is a pod's, so write here what stands under the Job's spec.template"))
		} else if ok {
			problems.report(path.Child(at.FieldPath()), errors.New("unknown field in a pod template"))
		}
	}
	return template, problems
}

// pathAtOffset returns the path of the value that a decoder had come to. Its own error leaves out the indexes.
func pathAtOffset(raw []byte, offset int64, path *field.Path) *field.Path {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	opening, _ := decoder.Token()
	for i := 0; decoder.InputOffset() < offset && decoder.More(); i++ {
		child := path.Index(i)
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			child = path.Child(fmt.Sprint(key))
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
		if end := decoder.InputOffset(); end >= offset {
			return pathAtOffset(value, offset-(end-int64(len(value))), child)
		}
	}
	return path
}

var anyPlaceholder = regexp.MustCompile(`\$\(([^()$]*)\)`)

// strayPlaceholder finds one where it would be sent as it stands.
func strayPlaceholder(template *corev1.PodTemplateSpec) error {
	rest := template.DeepCopy()
	for _, containers := range [][]corev1.Container{rest.Spec.InitContainers, rest.Spec.Containers} {
		for i := range containers {
			c := &containers[i]
			c.Image, c.Command, c.Args = "", nil, nil
			for j := range c.Env {
				c.Env[j].Value = ""
			}
		}
	}
	text, err := json.Marshal(rest)
	for _, match := range anyPlaceholder.FindAllStringSubmatch(string(text), -1) {
		if isOurs(match[1]) {
			return fmt.Errorf("%s is replaced only in a container's image, command, args and env values", match[0])
		}
	}
	return err
}

func fillContainer(c *corev1.Container, resolve resolver, path *field.Path) (problems problemList) {
	if len(validation.IsDNS1123Label(c.Name)) > 0 {
		problems.report(path.Child("name"), fmt.Errorf("%q is not a container's name, such as smoke", c.Name))
	}
	var err error
	c.Image, err = expandImage(c.Image, resolve)
	problems.report(path.Child("image"), err)

	text := containerText{resolve: resolve, holdsParam: map[string]bool{}, hasMoreVariables: len(c.EnvFrom) > 0}
	for i := range c.Env {
		variable := &c.Env[i]
		variable.Value, text.holdsParam[variable.Name], err = text.expand(variable.Value, asData)
		problems.report(path.Child("env").Index(i).Child("value"), err)
	}
	roles := rolesOf(c.Command, c.Args)
	for i := range c.Command {
		c.Command[i], _, err = text.expand(c.Command[i], roles[i])
		problems.report(path.Child("command").Index(i), err)
	}
	for i := range c.Args {
		c.Args[i], _, err = text.expand(c.Args[i], roles[len(c.Command)+i])
		problems.report(path.Child("args").Index(i), err)
	}
	return problems
}

// expandImage takes only the target, since an operator writes the params and a team its cluster's labels.
func expandImage(image string, resolve resolver) (string, error) {
	if image == "" {
		return "", errors.New("a container needs an image")
	}
	return expand(image, escaper(verbatim), func(name string) (string, error) {
		if name != "version" && name != "class" {
			return "", fmt.Errorf("$(%s) would choose what runs. An image can have only $(version) and $(class)", name)
		}
		return resolve(name)
	})
}
