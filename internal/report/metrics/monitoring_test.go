package metrics_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/capz-sluice/sluice/internal/report/metrics"
	"github.com/capz-sluice/sluice/test/prometheus"
)

const monitoringDir = "../../../config/monitoring/"

type ruleFile struct {
	Groups []ruleGroup `json:"groups"`
}

type ruleGroup struct {
	Name  string `json:"name"`
	Rules []rule `json:"rules"`
}

type rule struct {
	Alert       string            `json:"alert,omitempty"`
	Record      string            `json:"record,omitempty"`
	Expr        string            `json:"expr"`
	For         string            `json:"for,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// promtool runs in a directory where rules.yaml holds the rules.
func promtool(t *testing.T, rules ruleFile, args ...string) {
	t.Helper()
	program, err := prometheus.Promtool(t.Context(), t.Output())
	prometheus.Need(t, err)
	dir := t.TempDir()
	data, err := yaml.Marshal(rules)
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "rules.yaml"), data, 0o600), os.CopyFS(dir, os.DirFS("testdata"))); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, output)
	}
}

var (
	metricName = regexp.MustCompile(`sluice_\w+`)
	labelList  = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)`)
	labelUse   = regexp.MustCompile(`(\w+)(?:=|!=|=~|!~)"|\{\{ ?(?:\$labels\.)?(\w+) ?\}\}`)
)

// expectKnownNames checks that the metrics in a query exist, and have the labels that it and its text use.
func expectKnownNames(t *testing.T, query, text string) {
	t.Helper()
	labelsOf := map[string][]string{}
	for _, definition := range metrics.Definitions() {
		if definition.Type == metrics.Histogram {
			labelsOf[definition.Name+"_bucket"] = append([]string{"le"}, definition.Labels...)
		} else {
			labelsOf[definition.Name] = definition.Labels
		}
	}
	var known, used []string
	names := metricName.FindAllString(query, -1)
	for _, name := range names {
		labels, exists := labelsOf[name]
		if known = append(known, labels...); !exists {
			t.Errorf("%s: there is no metric %s", query, name)
		}
	}
	for _, match := range labelList.FindAllStringSubmatch(query, -1) {
		used = append(used, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
	}
	for _, match := range labelUse.FindAllStringSubmatch(query+text, -1) {
		used = append(used, match[1]+match[2])
	}
	if unknown := slices.DeleteFunc(used, func(label string) bool { return slices.Contains(known, label) }); len(unknown) > 0 || len(names) == 0 {
		t.Errorf("%s: the metrics %s lack the labels %s", query, names, unknown)
	}
}

func TestAlerts(t *testing.T) {
	var object struct{ Spec ruleFile }
	if err := yaml.Unmarshal([]byte(read(t, monitoringDir+"rules.yaml")), &object); err != nil {
		t.Fatal(err)
	}
	promtool(t, object.Spec, "check", "rules", "rules.yaml")
	promtool(t, object.Spec, "test", "rules", "alerts.yaml")

	tests, page := read(t, "testdata/alerts.yaml"), read(t, "../../../docs/monitoring.md")
	for _, alert := range object.Spec.Groups[0].Rules {
		expectKnownNames(t, alert.Expr, fmt.Sprint(alert.Annotations))
		if !strings.Contains(tests, "alertname: "+alert.Alert+"\n") || !strings.Contains(page, "`"+alert.Alert+"`") {
			t.Errorf("%s needs a test and a row in docs/monitoring.md", alert.Alert)
		}
	}
}

func TestDashboard(t *testing.T) {
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
		Templating struct {
			List []struct{ Type, Query string }
		}
	}
	if err := json.Unmarshal([]byte(read(t, monitoringDir+"dashboard.json")), &dashboard); err != nil || len(dashboard.Panels) == 0 {
		t.Fatalf("read %d panels: %v", len(dashboard.Panels), err)
	}
	group := ruleGroup{Name: "dashboard"}
	for _, panel := range dashboard.Panels {
		if len(panel.Targets) == 0 {
			t.Errorf("panel %q has no query", panel.Title)
		}
		for _, target := range panel.Targets {
			expectKnownNames(t, target.Expr, target.LegendFormat)
			query := strings.NewReplacer("$__rate_interval", "5m", "$strategy", ".*").Replace(target.Expr)
			group.Rules = append(group.Rules, rule{Record: fmt.Sprint("query_", len(group.Rules)), Expr: query})
		}
	}
	for _, variable := range dashboard.Templating.List {
		if variable.Type == "query" {
			expectKnownNames(t, variable.Query, "")
		}
	}
	promtool(t, ruleFile{Groups: []ruleGroup{group}}, "check", "rules", "rules.yaml")
}
