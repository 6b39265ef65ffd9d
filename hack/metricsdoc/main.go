// Command metricsdoc prints the reference page of Sluice's metrics.
package main

import (
	"fmt"
	"strings"

	"github.com/capz-sluice/sluice/internal/report/metrics"
)

const heading = `<!-- Written by make generate from internal/report/metrics. -->

# Metrics

[Monitoring](monitoring.md) says how to scrape them. The manager also serves controller-runtime's own.

| Name | Type | Labels | Meaning |
|---|---|---|---|
`

func main() {
	fmt.Print(heading)
	for _, metric := range metrics.Definitions() {
		fmt.Printf("| `%s` | %s | %s | %s |\n", metric.Name, metric.Type, strings.Join(metric.Labels, ", "), metric.Help)
	}
}
