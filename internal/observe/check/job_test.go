package check

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func parse(t *testing.T, text string) *api.Check {
	t.Helper()
	check := &api.Check{}
	if err := yaml.UnmarshalStrict([]byte(text), check); err != nil {
		t.Fatal(err)
	}
	return check
}

func container(rest string) string {
	return `job: {namespace: tests, template: {spec: {containers: [{name: c, image: i, ` + rest + `}]}}}`
}

func TestAJobKeepsValuesAsTextAndLeavesKubernetesItsOwn(t *testing.T) {
	g := NewWithT(t)
	request := &fleet.CheckRequest{ID: fleet.CheckID{Name: api.Name(strings.Repeat("n", 63))}, Subject: withTicket("$(TOKEN)$"), Check: parse(t, container(`
        env: [{name: TICKET, value: "$(params.ticket)"}], command: [sh, -ec, 'run $(version) "$TICKET" "$1" $(date)', --],
        args: ["$(params.ticket)(x)", "$(TICKET)", "$$(version)", "$$$(run)"]`))}
	job, err := NewJob(request, fleet.JobTry{Number: 10000})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(job.Spec.Template.Spec.Containers).To(Equal([]corev1.Container{{
		Name: "c", Image: "i", Env: []corev1.EnvVar{{Name: "TICKET", Value: "$$(TOKEN)$$"}},
		Command: []string{"sh", "-ec", `run v1.35.2 "$TICKET" "$1" $(date)`, "--"}, Args: []string{"$$(TOKEN)$$(x)", "$(TICKET)", "$$(version)", "$$spring"},
	}}))
	g.Expect(len(job.Name)).To(BeNumerically("<=", 63))
	g.Expect([]int64{int64(*job.Spec.BackoffLimit), *job.Spec.ActiveDeadlineSeconds, int64(*job.Spec.TTLSecondsAfterFinished)}).To(Equal([]int64{0, 660, 86400}))
}

func TestTheEndOfALogIsOneShortLine(t *testing.T) {
	g := NewWithT(t)
	g.Expect(logTail("\x1b[31mFAIL\x1b[0m\tcart\r\n\n\x1b]0;title\x07\xff\u202edone\n")).To(Equal("FAIL cart | done"))
	g.Expect(logTail(strings.Repeat("é", 5000) + "\nthe end")).To(And(HavePrefix("…é"), HaveSuffix("é | the end"), WithTransform(func(s string) int { return len(s) }, BeNumerically("<", 810))))
}

func TestValidateRefusesTheNewerFields(t *testing.T) {
	const script, first = "its value would be code", "job.template.spec.containers[0]."
	post := func(rest string) string { return `http: {url: "http://x", pass: "true", method: POST, ` + rest + `}` }
	resource := func(rest string) string { return `resource: {pass: "true", ` + rest + `}` }
	for _, test := range []struct{ check, field, want string }{
		{container(`command: [sh, -c, "echo $(params.a)"]`), first + "command[2]", script},
		{container(`command: [/usr/bin/env, /bin/bash, -euo, pipefail, -c], args: [-x, "$(params.a)"]`), first + "args[1]", script},
		{container(`args: [-c, "echo $(params.a)"]`), first + "args[1]", script},
		{container(`command: [python3, -c, "print('$(params.a)')"]`), first + "command[2]", script},
		{container(`command: [pwsh, -Command, echo, "$(params.a)"]`), first + "command[3]", script},
		{container(`command: ["$(params.a)"]`), first + "command[0]", script},
		{container(`env: [{name: A, value: "$(params.a)"}, {name: B, value: "$(A)"}], command: [sh, -c, "echo $(B)"]`), first + "command[2]", `write "$B"`},
		{container(`args: ["$(KEY_$(params.a))"]`), first + "args[0]", "would choose a variable"},
		{container(`args: ["$(release)"]`), first + "args[0]", "is not a placeholder"},
		{container(`workingDir: "/$(version)"`), "job.template", "is replaced only in"},
		{container(`comand: [x]`), first + "comand", "unknown field"},
		{container(`args: x`), first + "args", "must be of type []string, not string"},
		{container(`env: [{name: A}, {name: B, value: {a: 1}}]`), first + "env[1].value", "must be of type string, not object"},
		{`job: {namespace: t, template: {spec: {containers: [{name: c, image: "i:$(params.a)"}]}}}`, first + "image", "would choose what runs"},
		{`job: {namespace: t, template: {spec: {restartPolicy: OnFailure, containers: [{name: c, image: i}]}}}`, "job.template.spec.restartPolicy", "failureLimit"},
		{`job: {namespace: t, template: {spec: {template: {}}}}`, "job.template.spec.template", "is a pod's"},
		{`job: {namespace: t, template: {}}`, "job.template.spec.containers", "needs a container"},
		{"timeout: 61m\n" + container(""), "timeout", "between 1s and 1h"},

		{resource(`apiVersion: v1, kind: Secret, name: a`), "resource.kind", "never reads Secrets"},
		{resource(`apiVersion: example.com/v2, kind: sECRETs, selector: {}`), "resource.kind", "never reads Secrets"},
		{resource(`apiVersion: v1, kind: Secret.v1, name: a`), "resource.kind", "never reads Secrets"},
		{resource(`apiVersion: v1/namespaces/a/secrets, kind: Pod, name: a`), "resource", "not an apiVersion"},
		{resource(`apiVersion: v1, kind: Pod, name: ../secrets/a`), "resource", "not the name of an object"},
		{resource(`apiVersion: v1, kind: Pod, namespace: a/secrets, name: a`), "resource", "not the name of a namespace"},
		{resource(`apiVersion: v1, kind: Pod`), "resource", "exactly one of name and selector"},
		{`resource: {apiVersion: v1, kind: Pod, name: a, pass: "target.minr > 1"}`, "resource.pass", "undefined field 'minr'"},

		{post(`headers: [{name: HOST, value: x}]`), "http.headers[0].name", "Host is Sluice's to set"},
		{post(`headers: [{name: proxy_authorization, value: x}]`), "http.headers[0].name", "secretRef"},
		{post(`headers: [{name: A, value: "x\ny"}]`), "http.headers[0].value", "line break"},
		{post(`body: '{"a": $(params.a)}'`), "http.body", "stands outside quotes"},
		{post(`body: '{"a": "\$(params.a)"}'`), "http.body", "follows a backslash"},
		{post(`body: '{a: 1}'`), "http.body", "is not JSON"},
		{post(`body: 'a: $(params.a)', headers: [{name: Content-Type, value: application/yaml}]`), "http.body", "could not be kept as text"},
		{post(`pending: "status ==\n  stat"`), "http.pending", "at line 2, column 3"},
		{`http: {url: "http://x", pass: "true", body: x}`, "http.body", "Set method to POST"},
	} {
		problems := Validate(parse(t, test.check), true, nil)
		if len(problems) != 1 || problems[0].Field != test.field || !strings.Contains(problems[0].Detail, test.want) {
			t.Errorf("%s: got %v, want one problem at %s with %q", test.check, problems, test.field, test.want)
		}
	}
}

func TestAGateHasNoCluster(t *testing.T) {
	g := NewWithT(t)
	for _, text := range []string{container(""), `resource: {apiVersion: v1, kind: Node, selector: {}, pass: "true"}`, `http: {url: "http://x", pass: 'cluster.name != ""'}`} {
		g.Expect(Validate(parse(t, text), true, field.NewPath("check"))).To(BeEmpty())
		g.Expect(Validate(parse(t, text), false, field.NewPath("check"))).To(ConsistOf(HaveField("Detail", ContainSubstring("Move the check to spec.checks"))))
	}
	g.Expect(Validate(httpCheck("http://x", `body.all(cluster, cluster.ok)`), false, field.NewPath("check"))).To(BeEmpty())
}
