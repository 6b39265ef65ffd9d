# promtool's unit tests of config/monitoring/rules.yaml. Pods a and b are two replicas.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: a halted run fires one alert, which a retry ends
  interval: 1m
  input_series:
  - {series: 'sluice_run_info{pod="a", strategy="shop", run="spring", phase="Halted", reason="ClusterFailed"}', values: 1+0x30 stale}
  - {series: 'sluice_run_info{pod="b", strategy="shop", run="spring", phase="Halted", reason="ClusterFailed"}', values: 1+0x30 stale}
  - {series: 'sluice_run_stalled{pod="a", strategy="shop", run="spring"}', values: 1+0x30 0}
  alert_rule_test:
  - alertname: SluiceRunHalted
    eval_time: 3m
    exp_alerts:
    - exp_labels: {severity: critical, strategy: shop, run: spring, reason: ClusterFailed}
      exp_annotations: {summary: 'Run spring has halted (ClusterFailed). See: kubectl sluice get spring'}
  - {alertname: SluiceRunStalled, eval_time: 20m}
  - {alertname: SluiceRunHalted, eval_time: 32m}

- name: a stalled run or strategy fires, and a soaking one does not
  interval: 1m
  input_series:
  - {series: 'sluice_run_info{strategy="shop", run="spring", phase="Running", reason="EmptyStage"}', values: 1+0x70}
  - {series: 'sluice_run_stalled{strategy="shop", run="spring"}', values: 1+0x70}
  - {series: 'sluice_run_info{strategy="shop", run="calm", phase="Running", reason="Soaking"}', values: 1+0x70}
  - {series: 'sluice_run_stalled{strategy="shop", run="calm"}', values: 0+0x70}
  - {series: 'sluice_run_info{strategy="shop", run="blind", phase="Running", reason="SoakPaused"}', values: 1+0x70}
  - {series: 'sluice_strategy_stalled{strategy="shop", reason="Governing"}', values: 0+0x70}
  - {series: 'sluice_strategy_stalled{strategy="lab", reason="ExtensionNotReady"}', values: 1+0x70}
  alert_rule_test:
  - {alertname: SluiceRunStalled, eval_time: 14m}
  - alertname: SluiceRunStalled
    eval_time: 16m
    exp_alerts:
    - exp_labels: {severity: warning, strategy: shop, run: spring, reason: EmptyStage}
      exp_annotations: {summary: 'Run spring cannot go on by itself (EmptyStage). See: kubectl sluice get spring'}
  - alertname: SluiceStrategyStalled
    eval_time: 16m
    exp_alerts:
    - exp_labels: {severity: warning, strategy: lab, reason: ExtensionNotReady}
      exp_annotations: {summary: 'Strategy lab starts nothing (ExtensionNotReady). See: kubectl sluice doctor'}
  - alertname: SluiceSoakPaused
    eval_time: 61m
    exp_alerts:
    - exp_labels: {severity: warning, strategy: shop, run: blind}
      exp_annotations: {summary: 'The soak of run blind has not counted any time for an hour. See: kubectl sluice get blind'}

- name: waits that need a person fire, and a closed window or a suspended run does not
  interval: 4m
  input_series:
  - {series: 'sluice_run_info{strategy="shop", run="spring", phase="Running"}', values: 1+0x80}
  - {series: 'sluice_run_waiting_clusters{strategy="shop", run="spring", reason="Drifted"}', values: 2+0x80}
  - {series: 'sluice_run_waiting_clusters{strategy="shop", run="spring", reason="WindowClosed"}', values: 9+0x80}
  - {series: 'sluice_run_info{strategy="shop", run="later", phase="Suspended"}', values: 1+0x80}
  - {series: 'sluice_run_waiting_clusters{strategy="shop", run="later", reason="Drifted"}', values: 2+0x80}
  - {series: 'sluice_run_approval_reached_timestamp_seconds{strategy="shop", run="spring", gate="board"}', values: 600+0x80}
  alert_rule_test:
  - alertname: SluiceClustersBlocked
    eval_time: 2h1m
    exp_alerts:
    - exp_labels: {severity: warning, strategy: shop, run: spring, reason: Drifted}
      exp_annotations: {summary: 'Run spring waits for 2 clusters that need a person (Drifted). See: kubectl sluice get spring'}
  - {alertname: SluiceApprovalWaiting, eval_time: 4h9m}
  - alertname: SluiceApprovalWaiting
    eval_time: 4h11m
    exp_alerts:
    - exp_labels: {severity: warning, strategy: shop, run: spring, gate: board}
      exp_annotations: {summary: 'Run spring has waited over four hours for a decision: kubectl sluice approve spring board'}

- name: clusters out of support are counted once
  interval: 1m
  input_series:
  - {series: 'sluice_clusters{pod="a", strategy="shop", minor="v1.31", support="OutOfSupport"}', values: 2+0x70}
  - {series: 'sluice_clusters{pod="b", strategy="shop", minor="v1.31", support="OutOfSupport"}', values: 2+0x70}
  - {series: 'sluice_clusters{pod="a", strategy="shop", minor="v1.31", support="PlatformSupportOnly"}', values: 1+0x70}
  - {series: 'sluice_clusters{pod="a", strategy="shop", minor="v1.31", support="LongTermSupport"}', values: 7+0x70}
  alert_rule_test:
  - alertname: SluiceClustersOutOfSupport
    eval_time: 61m
    exp_alerts:
    - exp_labels: {severity: warning, strategy: shop, minor: v1.31}
      exp_annotations: {summary: '3 clusters of strategy shop run v1.31, which AKS no longer patches. See: kubectl sluice versions'}

- name: failures that go on at the longest back-off fire, and holds or a single failure do not
  interval: 1m
  input_series:
  - {series: 'sluice_hook_calls_total{hook="GenerateUpgradePlan", verdict="failure"}', values: 0 1+0x16 2+0x16 3+0x16}
  - {series: 'sluice_hook_calls_total{hook="BeforeClusterUpgrade", verdict="failure"}', values: 0 1+0x50}
  - {series: 'sluice_hook_calls_total{hook="BeforeClusterUpgrade", verdict="hold"}', values: 0+5x50}
  - {series: 'sluice_notifications_total{format="Slack", result="failed"}', values: 0 1+0x9 2+0x9 3+0x9}
  - {series: 'sluice_notifications_total{format="Teams", result="failed"}', values: 0 1+0x30}
  alert_rule_test:
  - {alertname: SluiceHooksFailing, eval_time: 19m}
  - alertname: SluiceHooksFailing
    eval_time: 40m
    exp_alerts:
    - exp_labels: {severity: critical, hook: GenerateUpgradePlan}
      exp_annotations: {summary: 'Hook GenerateUpgradePlan keeps failing, so upgrades wait. The log of Sluice, or the TopologyReconciled condition of the Cluster, has the cause.'}
  - alertname: SluiceNotificationsFailing
    eval_time: 25m
    exp_alerts:
    - exp_labels: {severity: warning, format: Slack}
      exp_annotations: {summary: 'Slack notifications do not arrive. See: kubectl get events -n default --field-selector reason=NotificationFailed'}

- name: one synced replica is enough
  interval: 1m
  input_series:
  - {series: 'sluice_cache_synced{pod="a"}', values: 1+0x15 stale}
  - {series: 'sluice_cache_synced{pod="b"}', values: 0+0x40}
  alert_rule_test:
  - {alertname: SluiceDown, eval_time: 15m}
  - alertname: SluiceDown
    eval_time: 27m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: 'No replica of Sluice is up and has read the fleet, so upgrades wait. See: kubectl sluice doctor'}
