version: "2"

linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - errorlint
  - forbidigo
  - ginkgolinter
  - gocritic
  - misspell
  - nilerr
  - nolintlint
  - revive
  - unconvert
  settings:
    depguard:
      rules:
        product:
          files: ["!$test", "!**/test/**", "!**/e2e/**", "!**/hack/**", "!**/realtypes/**"]
          deny:
          - {pkg: github.com/capz-sluice/sluice/test, desc: only tests import test/}
          - {pkg: github.com/capz-sluice/sluice/internal/driver/capz/realtypes, desc: &slim the real types add megabytes to a program; see docs/performance.md}
          - {pkg: github.com/Azure/azure-service-operator/v2/api, desc: *slim}
          - {pkg: sigs.k8s.io/cluster-api-provider-azure, desc: *slim}
        model:
          list-mode: strict
          files: ["**/internal/model/**", "!$test"]
          allow:
          - $gostd
          - k8s.io/api
          - k8s.io/apimachinery
          - k8s.io/utils
          - github.com/capz-sluice/sluice/exp/api
          - github.com/capz-sluice/sluice/internal/model
          deny: &io
          - {pkg: net/http, desc: the core does no I/O}
          - {pkg: os, desc: the core does no I/O}
        decisions:
          list-mode: strict
          files: ["**/internal/decide/**", "!$test"]
          allow:
          - $gostd
          - k8s.io/api
          - k8s.io/apimachinery
          - k8s.io/component-helpers
          - k8s.io/klog/v2
          - k8s.io/utils
          - github.com/capz-sluice/sluice/exp/api
          - github.com/capz-sluice/sluice/internal/model
          - github.com/capz-sluice/sluice/internal/decide
          deny: *io
        adapters:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/decide/**", "!**/internal/validate/**", "!$test"]
          deny:
          - {pkg: github.com/capz-sluice/sluice/internal/decide, desc: adapters do not import decisions}
          - {pkg: github.com/capz-sluice/sluice/internal/cli$, desc: a package imports lower layers only}
          - {pkg: github.com/capz-sluice/sluice/internal/cli/, desc: a package imports lower layers only}
        internal:
          files: ["**/internal/**", "!**/test/internal/**"]
          deny:
          - {pkg: github.com/capz-sluice/sluice/controllers, desc: a package imports lower layers only}
          - {pkg: github.com/capz-sluice/sluice/webhooks, desc: a package imports lower layers only}
        readers:
          files: ["**/internal/observe/**", "**/internal/cli/**", "**/webhooks/**", "**/exp/runtime/**"]
          deny:
          - {pkg: github.com/capz-sluice/sluice/internal/actuate, desc: only controllers write to Azure and to workload clusters}
        views:
          files: ["**/internal/cli/view/**", "**/internal/cli/show/**", "**/internal/cli/dashboard/**"]
          deny:
          - {pkg: github.com/capz-sluice/sluice/internal/decide, desc: views draw what the manager has published}
          - {pkg: github.com/capz-sluice/sluice/internal/cli/fleetstate, desc: views draw what the manager has published}
    forbidigo:
      forbid:
      - {pattern: '^(azure|workload)\.NewWriter$', msg: only actuators get a client that can write}
      - {pattern: '^time\.(Now|Since|Until|Sleep|After)$', msg: the core is given the time}
    misspell:
      ignore-rules: [canceled]
    revive:
      rules:
      - name: exported
        arguments: [disableStutteringCheck]
      - name: context-as-argument
      - name: error-return
      - name: indent-error-flow
      - name: receiver-naming
      - name: unreachable-code
      - name: var-naming
    staticcheck:
      # Errors that people read begin with names such as Azure, and Ginkgo is dot-imported.
      checks: [all, -ST1000, -ST1001, -ST1005]
  exclusions:
    presets: [std-error-handling]
    rules:
    - linters: [forbidigo]
      text: the core is given the time
      path-except: ^internal/(model|decide)/
    - linters: [forbidigo]
      text: only actuators
      path: ^internal/actuate/
    - linters: [forbidigo]
      path: _test\.go$

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/capz-sluice/sluice]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
